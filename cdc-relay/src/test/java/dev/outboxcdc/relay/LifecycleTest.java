package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static dev.outboxcdc.relay.RelayFixture.awaitPhase;
import static dev.outboxcdc.relay.RelayFixture.unreachableKafka;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.relay.RelayState.Phase;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs alone, because it looks at all threads of the JVM. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(OutboxExtension.class)
class LifecycleTest {

    /** Threads that belong to the JVM or to a test's tools, and come and go by themselves. */
    private static final Pattern NOT_THE_RELAYS =
            Pattern.compile("ForkJoinPool.*|CompletableFutureDelayScheduler|awaitility.*"
                    + "|process reaper.*|PostgreSQL-JDBC-.*|outbox-testkit.*");

    private final TestDatabase database;
    private final TestTopics topics;
    private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();

    @AutoClose
    private final RelayFixture outbox;

    LifecycleTest(TestDatabase database, TestTopics topics) {
        this.database = database.migrate();
        this.topics = topics;
        this.outbox = new RelayFixture(database, topics);
    }

    @Test
    void closingAtAnyMomentOfAStartLeavesNothingBehind() throws InterruptedException {
        startAndClose(10);
    }

    @Tag("long")
    @Test
    void fiftyStartsInEachModeLeaveNothingBehind() throws InterruptedException {
        startAndClose(100);
    }

    @Test
    void closingWithKafkaDownLeavesNothingBehind() {
        try (TcpProxy kafka = unreachableKafka(topics)) {
            for (RelayMode mode : RelayMode.values()) {
                try (Relay relay = outbox.start(outbox.config(mode).bootstrapServers(kafka.address()))) {
                    awaitPhase(relay, mode == RelayMode.WAL ? Phase.STREAMING : Phase.POLLING);
                    outbox.write(10);
                }
                assertNothingIsLeft();
            }
        }
        outbox.lead(RelayMode.WAL);
        outbox.check().await();
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void closingWithPostgresSilentLeavesNothingBehind(RelayMode mode) {
        try (TcpProxy network = database.server().newProxy()) {
            RelayConfig.Builder config =
                    outbox.config(mode).databaseUrl(database.via(network).jdbcUrl());
            Relay leader = outbox.lead(config);
            network.dropAll();
            outbox.write(10);
            for (Relay relay : List.of(leader, outbox.start(config))) {
                long started = System.nanoTime();
                relay.close();
                System.out.printf("%s: closed in %d ms%n", mode, (System.nanoTime() - started) / 1_000_000);
                assertThat(relay.state().phase()).isEqualTo(Phase.CLOSED);
            }
            assertNoThreadIsLeft();
        }
        outbox.lead(mode);
        outbox.check().await();
    }

    @Test
    void aRelayStartsOnceAndASecondCloseLeavesItsSuccessorsMetersAlone() {
        MeterRegistry meters = new SimpleMeterRegistry();
        RelayConfig config = outbox.config(RelayMode.POLL).build();
        Relay first = Relay.create(config, meters);
        first.start();
        assertThatThrownBy(first::start).isInstanceOf(IllegalStateException.class);
        first.close();
        assertThat(meters.getMeters()).isEmpty();

        try (Relay second = Relay.create(config, meters)) {
            first.close();
            assertThat(meters.find("outbox.relay.ready").gauge()).isNotNull();
        }
        assertThatThrownBy(first::start).isInstanceOf(IllegalStateException.class);
        assertThat(first.state()).isEqualTo(new RelayState(Phase.CLOSED, false, "Closed"));
    }

    private void startAndClose(int cycles) throws InterruptedException {
        Random random = new Random(17);
        for (int cycle = 0; cycle < cycles; cycle++) {
            outbox.write(3);
            try (Relay relay = outbox.start(outbox.config(cycle < cycles / 2 ? RelayMode.POLL : RelayMode.WAL))) {
                Thread.sleep(random.nextInt(1 << random.nextInt(5, 10)));
            }
        }
        outbox.lead(RelayMode.WAL).close();

        assertNothingIsLeft();
        outbox.check().await();
    }

    private void assertNothingIsLeft() {
        assertNoThreadIsLeft();
        await().until(() -> database.list(String.class, """
                SELECT application_name FROM pg_stat_activity
                WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker'"""), List::isEmpty);
    }

    private void assertNoThreadIsLeft() {
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !threadsBefore.contains(thread)
                        && !NOT_THE_RELAYS.matcher(thread.getName()).matches())
                .isEmpty());
    }
}

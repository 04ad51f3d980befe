package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static dev.outboxcdc.relay.RelayFixture.awaitProblem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.LocalKafka;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestPostgres;
import dev.outboxcdc.testkit.TestTopics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One at a time, because each starts brokers of its own. */
@Tag("long")
@Execution(ExecutionMode.SAME_THREAD)
class KafkaOutageTest {

    private static final Duration LONGER_THAN_WAL_SENDER_TIMEOUT = Duration.ofSeconds(25);

    @Test
    void aLostAcknowledgementIsSentAgainInOrder() {
        try (LocalKafka kafka = LocalKafka.builder().proxied().start()) {
            for (RelayMode mode : RelayMode.values()) {
                try (TestDatabase database = TestPostgres.shared().createDatabase();
                        TestTopics topics = kafka.newTopics();
                        RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
                    MeterRegistry meters = new SimpleMeterRegistry();
                    outbox.start(impatient(outbox.config(mode)), meters);
                    outbox.awaitLeader();
                    outbox.write(7);
                    outbox.awaitCheckpoint();

                    kafka.broker(1).proxy().dropResponses();
                    outbox.write(100);
                    await().until(() -> meters.find("outbox.relay.errors").counter() != null);
                    assertThat(outbox.isCheckpointed()).isFalse();
                    kafka.broker(1).proxy().heal();

                    outbox.awaitCheckpoint();
                    assertThat(outbox.check().await().duplicates()).isPositive();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGigabyteThatIsWrittenWhileTheBrokerIsDownArrivesThroughASmallHeap(RelayMode mode, @TempDir Path folder)
            throws Exception {
        try (LocalKafka kafka = LocalKafka.builder().start();
                LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), kafka.newTopics());
                RelayProcess relay = new RelayProcess(impatient(outbox.config(mode)), folder)) {
            outbox.awaitLeader();
            outbox.write(7);
            outbox.awaitCheckpoint();

            kafka.kill();
            for (int i = 0; i < 10; i++) {
                outbox.database().execute("""
                        INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload)
                        SELECT '/orders', 'order', n % 7, 'big', to_json(repeat('x', 100000) || n) FROM generate_series(1, 1000) n""");
            }
            assertThatItOnlyWaits(outbox);
            kafka.start();

            assertThat(outbox.check().within(Duration.ofMinutes(4)).await().events())
                    .isEqualTo(10_007);
            assertThat(relay.log()).doesNotContain("OutOfMemory");
        }
    }

    @Test
    void onePartitionThatIsDownParksNothingAndKeepsTheOrder() throws Exception {
        try (LocalKafka kafka = LocalKafka.builder()
                        .brokers(3)
                        .setting("min.insync.replicas", "1")
                        .start();
                LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture streamed =
                        new RelayFixture(postgres.createDatabase().migrate(), kafka.newTopics());
                RelayFixture polled = new RelayFixture(postgres.createDatabase().migrate(), kafka.newTopics())) {
            Map<RelayMode, RelayFixture> outboxes = Map.of(RelayMode.WAL, streamed, RelayMode.POLL, polled);
            List<Relay> relays = new ArrayList<>();
            outboxes.forEach((mode, outbox) -> {
                relays.add(outbox.lead(
                        impatient(outbox.config(mode)).topicPartitions(3).topicReplicationFactor(1)));
                outbox.write(70);
                outbox.awaitCheckpoint();
            });

            kafka.broker(3).kill();
            outboxes.values().forEach(outbox -> outbox.write(700));
            assertThatItOnlyWaits(streamed, polled);
            relays.forEach(relay -> awaitProblem(relay, "Kafka"));
            kafka.broker(3).start();

            for (RelayFixture outbox : outboxes.values()) {
                outbox.write(70);
                outbox.awaitCheckpoint();
                outbox.check().await();
            }
        }
    }

    private static RelayConfig.Builder impatient(RelayConfig.Builder config) {
        return config.kafkaProperty("request.timeout.ms", "3000").kafkaProperty("delivery.timeout.ms", "4000");
    }

    private static void assertThatItOnlyWaits(RelayFixture... outboxes) throws InterruptedException {
        String written = outboxes[0].database().value(String.class, "SELECT pg_current_wal_lsn()");
        Thread.sleep(LONGER_THAN_WAL_SENDER_TIMEOUT.toMillis());
        for (RelayFixture outbox : outboxes) {
            TestDatabase database = outbox.database();
            assertThat(outbox.isCheckpointed()).isFalse();
            assertThat(database.value(Long.class, "SELECT count(*) FROM outbox.parked_events"))
                    .isZero();
            assertThat(database.list(
                            Boolean.class, "SELECT confirmed_flush_lsn < ?::pg_lsn FROM pg_replication_slots", written))
                    .doesNotContain(false);
        }
    }
}

package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static dev.outboxcdc.relay.RelayFixture.awaitLeading;
import static dev.outboxcdc.relay.RelayFixture.awaitPhase;
import static dev.outboxcdc.relay.RelayFixture.awaitProblem;
import static dev.outboxcdc.relay.RelayFixture.unreachableKafka;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayState.Phase;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OutboxExtension.class)
class DatabaseOutageTest {

    /** A fast shutdown waits for ever for a stream that stays open without confirming all. */
    @ParameterizedTest
    @EnumSource
    void postgresCanShutDownWithKafkaDownOrUpAndTheRelayReturnsWithIt(RelayMode mode, TestTopics topics) {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                TcpProxy kafka = unreachableKafka(topics);
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            Relay relay = outbox.start(
                    outbox.config(mode).bootstrapServers(kafka.address()).checkpointInterval(Duration.ofSeconds(1)));
            awaitPhase(relay, mode == RelayMode.WAL ? Phase.STREAMING : Phase.POLLING);
            outbox.write(1_000);
            restart(postgres, relay);

            kafka.heal();
            awaitLeading(relay);
            outbox.write(1_000);
            restart(postgres, relay);
            outbox.write(10);

            outbox.check().await();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEventOnKafkaSurvivesACrashEvenIfItsWriterDidNotWaitForTheDisk(RelayMode mode, TestTopics topics) {
        try (LocalPostgres postgres = LocalPostgres.builder()
                        .setting("synchronous_commit", "off")
                        .setting("wal_writer_delay", "10s")
                        .start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            topics.create("order", 1);
            outbox.lead(outbox.config(mode).checkpointInterval(Duration.ofSeconds(2)));
            outbox.write(1);
            await().until(() -> !topics.records("order").isEmpty());

            postgres.crash();
            postgres.start();
            outbox.write(1);

            assertThat(outbox.check().await().events()).isEqualTo(2);
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void aSilentNetworkMakesItUnreadyUntilItHeals(RelayMode mode, TestDatabase database, TestTopics topics) {
        try (TcpProxy network = database.server().newProxy();
                RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Relay relay = outbox.lead(
                    outbox.config(mode).databaseUrl(database.via(network).jdbcUrl()));
            network.dropAll();
            long dropped = System.nanoTime();
            outbox.write(10);

            awaitProblem(relay, "PostgreSQL");
            System.out.printf("%s: unready after %d ms%n", mode, (System.nanoTime() - dropped) / 1_000_000);
            awaitProblem(relay, "Cannot connect", network.address());
            network.heal();

            awaitLeading(relay);
            outbox.check().await();
        }
    }

    @Tag("long")
    @Test
    void aStreamThatAloneFallsSilentIsReplaced(TestDatabase database, TestTopics topics) {
        try (TcpProxy network = database.server().newProxy();
                RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Relay relay = outbox.lead(outbox.config(RelayMode.WAL)
                    .replicationUrl(database.via(network).jdbcUrl()));
            network.dropAll();
            outbox.write(10);

            awaitProblem(relay, "PostgreSQL");
            awaitPhase(relay, Phase.RECONNECTING);
            network.heal();

            outbox.check().await();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRoleThatMayNotLogInIsNamedUntilItMayAgain(RelayMode mode, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Relay relay = outbox.lead(outbox.configWithOwnRole(mode, "REPLICATION"));
            database.execute("ALTER ROLE " + database.name() + " NOLOGIN");
            database.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?", database.name());
            outbox.write(10);

            awaitProblem(relay, database.name(), "not permitted to log in");
            database.execute("ALTER ROLE " + database.name() + " LOGIN");

            awaitLeading(relay);
            outbox.check().await();
        }
    }

    private static void restart(LocalPostgres postgres, Relay relay) {
        long started = System.nanoTime();
        postgres.stop();
        System.out.printf("PostgreSQL stopped in %d ms%n", (System.nanoTime() - started) / 1_000_000);
        awaitPhase(relay, Phase.RECONNECTING);
        postgres.start();
    }
}

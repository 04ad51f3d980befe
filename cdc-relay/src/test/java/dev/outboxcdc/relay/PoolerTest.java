package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static dev.outboxcdc.relay.RelayFixture.awaitLeading;
import static dev.outboxcdc.relay.RelayFixture.awaitProblem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.outboxcdc.relay.internal.database.Database;
import dev.outboxcdc.relay.internal.database.Session;
import dev.outboxcdc.testkit.LocalPgBouncer;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Behind PgBouncer in transaction mode. */
@Tag("long")
@ExtendWith(OutboxExtension.class)
class PoolerTest {

    @ParameterizedTest
    @EnumSource
    void bothModesWorkThroughItIfTheStreamHasAUrlOfItsOwn(RelayMode mode, TestDatabase database, TestTopics topics)
            throws Exception {
        try (LocalPgBouncer pooler = LocalPgBouncer.start(database, 3);
                RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            RelayConfig.Builder config =
                    outbox.config(mode).databaseUrl(pooler.database().jdbcUrl());
            if (mode == RelayMode.WAL) {
                config.replicationUrl(database.jdbcUrl());
            }
            try (Writers writers = new Writers(database)) {
                Relay first = outbox.lead(config);
                Relay second = outbox.start(config);
                writers.awaitMoreCommits(200);
                first.close();
                awaitLeading(second);
                writers.awaitMoreCommits(200);
            }

            outbox.awaitCheckpoint();
            outbox.check().await();
        }
    }

    @Test
    void aPoolerThatRefusesTheStreamPointsToTheReplicationUrl(TestDatabase database, TestTopics topics)
            throws Exception {
        String version = new String(
                new ProcessBuilder("pgbouncer", "--version")
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
        assumeTrue(
                version.matches("(?s)PgBouncer 1\\.(1\\d|2[0-2])\\..*"), "From 1.23 on, it passes the stream through");
        try (LocalPgBouncer pooler = LocalPgBouncer.start(database, 3);
                RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            try (Relay relay = outbox.start(
                    outbox.config(RelayMode.WAL).databaseUrl(pooler.database().jdbcUrl()))) {
                awaitProblem(relay, "pooler", "outbox.database.replication-url");
                outbox.write(10);
            }
            outbox.lead(outbox.config(RelayMode.WAL)
                    .databaseUrl(pooler.database().jdbcUrl())
                    .replicationUrl(database.jdbcUrl()));

            outbox.check().await();
        }
    }

    @Test
    void aMoveToAnotherClusterThatItHidesLosesNothing(TestTopics topics) throws Exception {
        try (LocalPostgres blue = LocalPostgres.builder().start();
                LocalPostgres green = LocalPostgres.builder().start();
                RelayFixture before =
                        new RelayFixture(blue.createDatabase("shop").migrate(), topics);
                RelayFixture after =
                        new RelayFixture(green.createDatabase("shop").migrate(), topics);
                LocalPgBouncer pooler = LocalPgBouncer.start(before.database(), 3)) {
            FailoverTest.useTransactionIds(before.database(), 1_000);
            before.lead(before.config(RelayMode.POLL)
                    .databaseUrl(pooler.database().jdbcUrl())
                    .databaseProperty("socketTimeout", "60"));
            before.write(10);
            before.awaitCheckpoint();

            pause(pooler, before.database());
            FailoverTest.copyData(before.database(), after.database());
            after.write(10);
            pooler.resumeOn(after.database());

            assertThat(after.check().await().events()).isEqualTo(20);
        }
    }

    @Test
    void aCrashThatItHidesEndsTheSession() throws Exception {
        try (LocalPostgres postgres = LocalPostgres.builder().start()) {
            TestDatabase database = postgres.createDatabase();
            assumeTrue(
                    database.value(Boolean.class, "SELECT current_setting('server_version_num')::integer >= 150000"));
            try (LocalPgBouncer pooler = LocalPgBouncer.start(database, 3);
                    Database sessions = new Database(RelayConfig.builder()
                            .databaseUrl(pooler.database().jdbcUrl())
                            .credentials(database.user(), database.password())
                            .build()
                            .settings())) {
                Session session = sessions.connect();
                session.execute("SELECT");
                pause(pooler, database);
                String checkpointer = "SELECT pid::bigint FROM pg_stat_activity WHERE backend_type = 'checkpointer'";
                long victim = database.value(Long.class, checkpointer);
                RelayProcess.signal(victim, "KILL");
                await().ignoreExceptions().until(() -> database.value(Long.class, checkpointer) != victim);
                pooler.resumeOn(database);

                assertThatThrownBy(() -> session.execute("SELECT")).hasMessageContaining("restarted or replaced");
            }
        }
    }

    private static void pause(LocalPgBouncer pooler, TestDatabase database) {
        pooler.pause();
        String relaySessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'outbox-cdc'";
        await().until(() -> database.value(Long.class, relaySessions) == 0);
    }
}

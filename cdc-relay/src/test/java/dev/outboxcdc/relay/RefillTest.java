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
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to the slot or the publication, the table makes up for it. */
@ExtendWith(OutboxExtension.class)
class RefillTest {

    @ParameterizedTest
    @EnumSource
    void anOpenTransactionAtTheFirstStartHoldsUpNeitherEventsNorClosing(RelayMode mode, TestTopics topics)
            throws SQLException {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics);
                OpenTransaction slow = OpenTransaction.withEvent(outbox.database(), "slow")) {
            outbox.write(10);
            try (Relay relay = outbox.start(outbox.config(mode))) {
                outbox.write(10);
                outbox.check().await();
                if (mode == RelayMode.WAL) {
                    awaitRefillBlockedBy(relay, slow.pid());
                }
            }
            await().until(outbox::slots, List::isEmpty);

            Relay next = outbox.start(outbox.config(mode));
            slow.commit();
            awaitLeading(next);
            assertThat(outbox.check().await().events()).isEqualTo(21);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            the slot is missing                    | SELECT pg_drop_replication_slot(?)
            the slot has moved past the checkpoint | SELECT pg_replication_slot_advance(?, pg_current_wal_lsn())
            the slot has moved past the checkpoint | SELECT pg_drop_replication_slot(n), pg_create_logical_replication_slot(n, 'pgoutput') FROM CAST(? AS name) n
            """)
    void aSlotThatWasDroppedAdvancedOrMadeAnewLosesNothing(
            String reason, String damage, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.lead(RelayMode.WAL).close();
            outbox.write(10);
            database.execute(damage, outbox.awaitIdleSlot());
            outbox.write(10);

            outbox.lead(RelayMode.WAL);
            outbox.write(10);

            outbox.check().await();
            assertThat(outbox.refills()).containsExactly("this is the first start", reason);
            assertThat(database.value(Long.class, "SELECT max(events) FROM outbox.audit"))
                    .isEqualTo(20);
        }
    }

    @Test
    void anInvalidatedSlotLosesNothing(TestTopics topics) {
        try (LocalPostgres postgres = LocalPostgres.builder()
                        .setting("max_slot_wal_keep_size", "16MB")
                        .start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            outbox.lead(RelayMode.WAL).close();
            await().until(() -> {
                outbox.write(10);
                outbox.database().execute("SELECT pg_switch_wal(); CHECKPOINT");
                return outbox.database().value(Boolean.class, "SELECT wal_status = 'lost' FROM pg_replication_slots");
            });

            outbox.lead(RelayMode.WAL);

            outbox.check().await();
            assertThat(outbox.refills()).endsWith("the slot is invalidated");
        }
    }

    /** A new slot waits for two generations of transactions. One of the third is before its start, yet unseen. */
    @Test
    void aCommitThatWaitsForASynchronousStandbyIsNotSkipped(TestTopics topics) throws Exception {
        try (LocalPostgres postgres = LocalPostgres.builder()
                        .setting("synchronous_standby_names", "absent")
                        .setting("synchronous_commit", "local")
                        .start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics);
                OpenTransaction first = OpenTransaction.withEvent(outbox.database(), "first");
                OpenTransaction second = new OpenTransaction(outbox.database(), "SELECT");
                OpenTransaction third = new OpenTransaction(outbox.database(), "SET synchronous_commit = on")) {
            TestDatabase database = outbox.database();
            int waiting = third.pid();
            Relay relay = outbox.start(outbox.config(RelayMode.WAL));
            awaitSlotBlockedBy(database, first.pid());
            second.execute(OpenTransaction.insertFor("second"));
            first.commit();
            awaitSlotBlockedBy(database, second.pid());
            third.execute(OpenTransaction.insertFor("third"));
            FutureTask<Boolean> commit = new FutureTask<>(() -> {
                third.commit();
                return true;
            });
            new Thread(commit).start();
            await().until(() -> database.value(
                    Boolean.class, "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'"));
            second.commit();
            await().until(() ->
                    database.value(Boolean.class, "SELECT confirmed_flush_lsn IS NOT NULL FROM pg_replication_slots"));

            awaitRefillBlockedBy(relay, waiting);
            database.execute("SELECT pg_cancel_backend(?)", waiting);
            commit.get();

            awaitLeading(relay);
            assertThat(outbox.check().await().events()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTableThatLeavesThePublicationAndReturnsLosesNothing(boolean whileRunning, TestTopics topics)
            throws SQLException {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            RelayConfig.Builder config = outbox.configWithOwnRole(RelayMode.WAL, "REPLICATION");
            Relay relay = outbox.lead(config);
            if (!whileRunning) {
                relay.close();
            }
            try (OpenTransaction slow = OpenTransaction.withEvent(outbox.database(), "before")) {
                outbox.database().execute("ALTER PUBLICATION outbox DROP TABLE outbox.events");
                slow.execute(OpenTransaction.insertFor("between"));
                outbox.write(10);
                outbox.database().execute("ALTER PUBLICATION outbox ADD TABLE outbox.events");
                slow.execute(OpenTransaction.insertFor("after"));
                slow.commit();
            }
            if (!whileRunning) {
                outbox.start(config);
            }

            assertThat(outbox.check().await().events()).isEqualTo(13);
            assertThat(outbox.refills()).endsWith("the publication has changed");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP PUBLICATION outbox", "ALTER PUBLICATION outbox SET (publish = 'update')"})
    void aBrokenPublicationIsRepairedByARelayThatMay(String damage, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.lead(RelayMode.WAL);
            database.execute(damage + ";" + RelayFixture.INSERT, 10);

            outbox.check().await();
            assertThat(outbox.refills()).endsWith("the publication has changed");
        }
    }

    @Test
    void aRelayThatMayNotRepairThePublicationPrintsSqlThatDoes(TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Relay relay = outbox.lead(outbox.configWithOwnRole(RelayMode.WAL, "REPLICATION"));
            database.execute("DROP PUBLICATION outbox");
            outbox.write(10);

            String problem = awaitProblem(relay, "cannot repair", "outbox migrate");
            database.execute(problem.substring(problem.indexOf("DROP PUBLICATION"), problem.indexOf("');") + 3));

            outbox.check().await();
            assertThat(outbox.refills()).endsWith("the publication has changed");
        }
    }

    @Test
    void pastTheBudgetTheSlotIsDroppedAndAllIsDeliveredLater(TestTopics topics) {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                TcpProxy kafka = unreachableKafka(topics);
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            Relay relay = outbox.start(outbox.config(RelayMode.WAL)
                    .bootstrapServers(kafka.address())
                    .walBudgetBytes(16 << 20));
            awaitPhase(relay, Phase.STREAMING);
            for (int round = 0; round < 2; round++) {
                outbox.write(100);
                writeWal(outbox.database(), 20);
                await().until(() -> retainedMegabytes(outbox.database()) < 16
                        && relay.state().phase() == Phase.REFILLING);
            }
            assertThat(outbox.refills()).last().asString().contains("budget of 16 MiB");

            kafka.heal();
            awaitLeading(relay);
            outbox.check().await();
        }
    }

    @Tag("long")
    @Test
    void anIdleOutboxHoldsBackNoWalOfOtherTablesOrDatabases(TestTopics topics) {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            outbox.lead(outbox.config(RelayMode.WAL).checkpointInterval(Duration.ofSeconds(1)));
            for (TestDatabase busy : List.of(outbox.database(), postgres.createDatabase())) {
                writeWal(busy, 200);
                long written = System.nanoTime();
                await().until(() -> retainedMegabytes(outbox.database()) < 16);
                System.out.printf("Retained WAL fell back after %d ms%n", (System.nanoTime() - written) / 1_000_000);
            }
            outbox.write(10);

            outbox.check().await();
            assertThat(outbox.refills()).hasSize(1);
        }
    }

    private static void writeWal(TestDatabase database, int megabytes) {
        database.execute("""
                CREATE TABLE IF NOT EXISTS ballast (filler text); ALTER TABLE ballast ALTER filler SET STORAGE EXTERNAL;
                INSERT INTO ballast SELECT repeat('x', 1 << 20) FROM generate_series(1, ?)""", megabytes);
    }

    private static long retainedMegabytes(TestDatabase database) {
        return database.value(
                Long.class,
                "SELECT coalesce(max(pg_current_wal_lsn() - restart_lsn), 0)::bigint >> 20 FROM pg_replication_slots");
    }

    private static void awaitSlotBlockedBy(TestDatabase database, int pid) {
        await().until(() -> database.list(
                        Boolean.class, "SELECT ? = ANY (pg_blocking_pids(active_pid)) FROM pg_replication_slots", pid)
                .contains(true));
    }

    private static void awaitRefillBlockedBy(Relay relay, int pid) {
        await().until(
                        relay::state,
                        state -> state.phase() == Phase.REFILLING
                                && state.detail().contains("process " + pid + " "));
    }
}

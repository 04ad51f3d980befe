package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.operations.Intervention;
import dev.outboxcdc.relay.operations.Operations;
import dev.outboxcdc.relay.operations.Progress;
import dev.outboxcdc.relay.operations.ReplayRequest;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;

/** Where a relay goes on after it was stopped, killed or cut off. */
@ExtendWith(OutboxExtension.class)
class RestartTest {

    @ParameterizedTest
    @EnumSource
    void aKillBeforeTheCheckpointSendsTheSameEventsAgain(RelayMode mode, TestDatabase database, TestTopics topics)
            throws SQLException {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Runnable kill = outbox.startToKill(outbox.config(mode));
            outbox.awaitLeader();
            try (OpenTransaction noCheckpoints =
                    new OpenTransaction(database, "LOCK outbox.checkpoints IN SHARE MODE")) {
                outbox.write(50);
                outbox.check().await();
                kill.run();
            }
            outbox.lead(mode);
            outbox.awaitCheckpoint();

            assertThat(outbox.check().await().duplicates()).isGreaterThanOrEqualTo(50);
        }
    }

    @ParameterizedTest
    @CsvSource({"WAL, 1", "WAL, 2", "WAL, 499", "POLL, 1", "POLL, 2", "POLL, 499"})
    void aKillInTheMiddleOfACopyLosesNoRow(RelayMode mode, int sent, TestDatabase database, TestTopics topics)
            throws Exception {
        topics.create("order", 1);
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Runnable kill = outbox.startToKill(outbox.config(mode).createTopics(false));
            outbox.awaitLeader();
            // The later rows have no topic and cannot be parked, so the relay gets exactly that far.
            try (OpenTransaction noParking = new OpenTransaction(database, "LOCK outbox.parked_events IN SHARE MODE");
                    Connection connection = database.connect()) {
                String rows =
                        "/orders\torder\t1\tcopied\n".repeat(sent) + "/orders\tlater\t1\tcopied\n".repeat(500 - sent);
                connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn(
                                "COPY outbox.events (source, aggregate_type, aggregate_id, type) FROM STDIN",
                                new StringReader(rows));
                await().until(() -> topics.records("order").size() >= sent);
                kill.run();
            }
            outbox.lead(mode);

            assertThat(outbox.check().await().events()).isEqualTo(500);
        }
    }

    @ParameterizedTest
    @EnumSource
    void restartsOnASilentServerLeaveNoGapAndRepeatNothing(RelayMode mode, TestTopics topics) {
        try (LocalPostgres postgres =
                        LocalPostgres.builder().setting("autovacuum", "off").start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics)) {
            for (int i = 0; i < 6; i++) {
                try (Relay relay = outbox.lead(mode)) {
                    outbox.write(1);
                    outbox.awaitCheckpoint();
                }
                outbox.write(1);
            }
            outbox.lead(mode);

            assertThat(outbox.check().await()).isEqualTo(new DeliveryCheck.Report(12, 12));
            assertThat(outbox.refills()).hasSize(mode == RelayMode.WAL ? 1 : 0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCommitThatIsSlowerThanACheckpointAndARestartArrivesAndCanBeReplayed(RelayMode mode, TestTopics topics)
            throws Exception {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics);
                Operations operations = Operations.open(outbox.config(mode).build())) {
            Relay first = outbox.lead(mode);
            String offset;
            try (OpenTransaction slow = OpenTransaction.withEvent(outbox.database(), "slow")) {
                outbox.write(1);
                outbox.awaitCheckpoint();
                first.close();
                offset = outbox.database().value(String.class, "SELECT max(lsn) FROM outbox.checkpoints");
                outbox.lead(mode);
                slow.commit();
            }
            outbox.awaitCheckpoint();
            operations.replay(ReplayRequest.fromLsn(offset), Intervention.because("a test"), Progress.NONE);

            assertThat(outbox.check().await()).isEqualTo(new DeliveryCheck.Report(2, 3));
            assertThat(topics.records("order"))
                    .filteredOn(record -> new String(record.key(), UTF_8).equals("slow"))
                    .hasSize(2);
        }
    }

    @Test
    void recoversWheneverItsWalsenderIsEnded(TestDatabase database, TestTopics topics) throws Exception {
        Random random = new Random(5);
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.start(outbox.config(RelayMode.WAL));
            try (Writers writers = new Writers(database)) {
                for (int i = 0; i < 5; i++) {
                    await().pollInterval(Duration.ofMillis(5))
                            .until(() -> database.list(Boolean.class, """
                            SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                            WHERE datname = current_database() AND backend_type = 'walsender'""").contains(true));
                    writers.awaitMoreCommits(random.nextBoolean() ? 0 : random.nextInt(200));
                }
            }

            outbox.check().await();
            assertThat(outbox.refills()).containsExactly("this is the first start");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCleanStopLeavesACheckpointThatSeesEveryDeliveredEvent(
            RelayMode mode, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Relay relay = outbox.lead(outbox.config(mode).checkpointInterval(Duration.ofSeconds(2)));
            outbox.write(100);
            outbox.check().await();

            relay.close();

            assertThat(outbox.isCheckpointed()).isTrue();
            assertThat(database.value(Boolean.class, "SELECT expires_at <= now() FROM outbox.lease"))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReadOfTheTableThatIsCutOffResumesFromItsCursor(RelayMode mode, TestDatabase database, TestTopics topics)
            throws SQLException {
        topics.create("order", 2);
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.write(20_000);
            database.execute(
                    "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type) VALUES ('/x', 'later', '1', 't')");
            String cursor = "SELECT coalesce(max(partial_position), 0) FROM outbox.checkpoints";
            // The last row has no topic and cannot be parked, so the read cannot end.
            try (OpenTransaction noParking = new OpenTransaction(database, "LOCK outbox.parked_events IN SHARE MODE")) {
                Runnable kill = outbox.startToKill(outbox.config(mode).createTopics(false));
                await().until(() -> database.value(Long.class, cursor) > 0);
                kill.run();
            }
            long stored = database.value(Long.class, cursor);
            outbox.write(10);
            outbox.lead(mode);
            outbox.awaitCheckpoint();

            assertThat(outbox.check().await().duplicates()).isLessThanOrEqualTo(20_000 - stored);
        }
    }

    @Test
    void theSlotIsNeverConfirmedPastAStoredCheckpoint(TestDatabase database, TestTopics topics) throws Exception {
        String confirmed = "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE database = current_database()";
        String isStored = "SELECT max(stream_lsn) >= ?::pg_lsn FROM outbox.checkpoints";
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.lead(RelayMode.WAL);
            String atFirst = database.value(String.class, confirmed);
            await().until(() -> !database.value(String.class, confirmed).equals(atFirst));

            try (OpenTransaction noCheckpoints =
                    new OpenTransaction(database, "LOCK outbox.checkpoints IN SHARE MODE")) {
                outbox.write(100);
                outbox.check().await();
                String acknowledged = database.value(String.class, "SELECT pg_current_wal_lsn()");
                await().until(() ->
                        database.list(Boolean.class, """
                        SELECT write_lsn >= ?::pg_lsn FROM pg_stat_replication JOIN pg_stat_activity USING (pid)
                        WHERE datname = current_database()""", acknowledged).contains(true));

                assertThat(database.value(Boolean.class, isStored, database.value(String.class, confirmed)))
                        .isTrue();
            }
        }
    }
}

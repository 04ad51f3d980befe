package dev.outboxcdc.relay.internal.debezium;

import static dev.outboxcdc.relay.RelayFixture.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayException;
import dev.outboxcdc.relay.RelayFixture;
import dev.outboxcdc.relay.internal.config.Settings;
import dev.outboxcdc.relay.internal.database.Lsn;
import dev.outboxcdc.relay.internal.event.Event;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the relay takes for granted about Debezium, beyond what the compiler checks. An upgrade must fail here. */
@ExtendWith(OutboxExtension.class)
class DebeziumHooksTest {

    private final TestDatabase database;
    private final long slotStart;

    DebeziumHooksTest(TestDatabase database) {
        this.database = database.migrate();
        this.slotStart = lsn("SELECT lsn FROM pg_create_logical_replication_slot(current_database(), 'pgoutput')");
    }

    @Test
    void theTaskGetsEachMessageUnparsedAndCanResumeRightAfterACommit() throws InterruptedException {
        database.execute("""
                INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, time, payload_bytes)
                VALUES ('/orders', 'order', '1', 'first', '2024-05-06 07:08Z', 'bytes');
                SELECT pg_logical_emit_message(true, 'prefix', 'content')""");
        database.execute("SELECT pg_logical_emit_message(true, 'prefix', 'second')");

        long firstCommit;
        try (Recorder stream = new Recorder(request(slotStart, ""))) {
            assertThat(stream.next(5))
                    .containsExactly(
                            "opened", "begin", "first 1 2024-05-06T07:08:00Z bytes", "prefix content", "commit");
            firstCommit = stream.commits.get(0);
        }
        await().until(() -> slot("NOT active"));
        try (Recorder stream = new Recorder(request(firstCommit, ""))) {
            assertThat(stream.next(4)).containsExactly("opened", "begin", "prefix second", "commit");
        }
    }

    @Test
    void nobodyButTheListenerConfirmsAndTheStreamHasTheNameThatIsChecked() throws InterruptedException {
        database.execute(RelayFixture.INSERT, 1);
        try (Recorder stream = new Recorder(request(slotStart, ""))) {
            stream.next(4);
            stream.confirmable = stream.commits.get(0);
            database.execute("SELECT pg_logical_emit_message(false, 'wakes', 'the reader')");
            await().until(() -> slot("confirmed_flush_lsn = '" + Lsn.format(stream.confirmable) + "'"));

            database.execute("CREATE TABLE other AS SELECT generate_series(1, 1000)");
            String reported = "write_lsn >= '" + Lsn.format(lsn("SELECT pg_current_wal_lsn()")) + "'";
            await().until(() -> slot(reported));

            assertThat(slot("confirmed_flush_lsn = '" + Lsn.format(stream.confirmable) + "'"))
                    .isTrue();
            assertThat(slot("application_name = 'Debezium Streaming'")).isTrue();
            assertThat(
                            database.list(
                                    String.class,
                                    "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"))
                    .isEmpty();
        }
    }

    @Test
    void aDemandForTlsReachesDebeziumsConnections() {
        assertThatThrownBy(() -> WalEngine.stream(request(slotStart, "?sslmode=require"), null))
                .isInstanceOf(RelayException.class)
                .hasMessageContaining("does not support SSL");
    }

    @Test
    void aMissingSlotIsNotMadeAnew() {
        database.execute("SELECT pg_drop_replication_slot(current_database())");

        assertThatThrownBy(() -> WalEngine.stream(request(slotStart, ""), null)).hasMessageContaining("has no slot");
        assertThat(slot("true")).isFalse();
    }

    @Test
    void theConnectorStillKnowsEverySettingThatItIsGiven() {
        assertThat(ConnectorSettings.of(request(slotStart, "")).keys())
                .filteredOn(key -> !key.startsWith("driver.") && !key.startsWith("database."))
                .isNotEmpty()
                .isSubsetOf(PostgresConnectorConfig.ALL_FIELDS.allFieldNames());
    }

    private StreamRequest request(long afterLsn, String query) {
        RelayConfig config = RelayConfig.builder()
                .databaseUrl(database.jdbcUrl() + query)
                .credentials(database.user(), database.password())
                .build();
        long table = database.value(Long.class, "SELECT 'outbox.events'::regclass::bigint");
        return new StreamRequest(
                Settings.read(config.toHocon()).replication(), database.name(), "outbox", table, afterLsn);
    }

    private long lsn(String query) {
        return Lsn.parse(database.value(String.class, query)).orElseThrow();
    }

    private boolean slot(String condition) {
        return database.value(
                Boolean.class,
                "SELECT EXISTS (SELECT FROM pg_replication_slots LEFT JOIN pg_stat_replication ON pid = active_pid"
                        + " WHERE slot_name = current_database() AND " + condition + ")");
    }

    private static final class Recorder implements WalListener, AutoCloseable {

        private final List<String> calls = new CopyOnWriteArrayList<>();
        private final List<Long> commits = new CopyOnWriteArrayList<>();
        private final Thread thread;
        private volatile long confirmable;

        Recorder(StreamRequest request) {
            thread = new Thread(() -> calls.add("ended: " + catchThrowable(() -> WalEngine.stream(request, this))));
            thread.start();
        }

        List<String> next(int count) {
            await().until(() -> List.copyOf(calls), seen -> seen.size() >= count || !thread.isAlive());
            return calls.stream().limit(count).toList();
        }

        @Override
        public void opened(Runnable keepAlive) {
            calls.add("opened");
        }

        @Override
        public void begin(Instant commitTime) {
            calls.add("begin");
        }

        @Override
        public void insert(Event event) {
            calls.add(String.join(" ", event.type(), event.version(), event.time(), new String(event.value(), UTF_8)));
        }

        @Override
        public void message(String prefix, byte[] content) {
            calls.add(prefix + " " + new String(content, UTF_8));
        }

        @Override
        public void commit(long commitLsn) {
            commits.add(commitLsn);
            calls.add("commit");
        }

        @Override
        public boolean isInBacklog() {
            return true;
        }

        @Override
        public long confirmableLsn() {
            return confirmable;
        }

        @Override
        public void close() throws InterruptedException {
            thread.interrupt();
            thread.join();
        }
    }
}

package dev.outboxcdc.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayState.Phase;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One migrated outbox with its topics, and the relays that a test starts for it. Closing closes the relays. */
public final class RelayFixture implements AutoCloseable {

    /** Inserts as many events as its parameter says, for seven aggregates of the type {@code order}. */
    public static final String INSERT = """
            INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload)
            SELECT '/orders', 'order', n % 7, 'order.changed.v1', json_build_object('n', n) FROM generate_series(1, ?) n""";

    private final TestDatabase database;
    private final TestTopics topics;
    private final List<Relay> relays = new CopyOnWriteArrayList<>();

    public RelayFixture(TestDatabase migrated, TestTopics topics) {
        this.database = migrated;
        this.topics = topics;
    }

    /** Settings with a short checkpoint interval, and topics of two partitions. */
    public static RelayConfig.Builder config(TestDatabase database, TestTopics topics) {
        return RelayConfig.builder()
                .databaseUrl(database.jdbcUrl())
                .credentials(database.user(), database.password())
                .bootstrapServers(topics.bootstrapServers())
                .topicTemplate(topics.template())
                .topicPartitions(2)
                .checkpointInterval(Duration.ofMillis(100));
    }

    /** A wait that is long enough for a busy machine. */
    public static ConditionFactory await() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(90));
    }

    public static void awaitPhase(Relay relay, Phase phase) {
        await().untilAsserted(
                        () -> assertThat(relay.state()).matches(state -> state.phase() == phase, "in phase " + phase));
    }

    /** Waits until the relay is ready, and streams or polls. */
    public static void awaitLeading(Relay relay) {
        await().untilAsserted(() -> assertThat(relay.state())
                .matches(state ->
                        state.ready() && (state.phase() == Phase.STREAMING || state.phase() == Phase.POLLING)));
    }

    /** Waits until the relay is not ready, with all these words in its reason. Returns the reason. */
    public static String awaitProblem(Relay relay, String... words) {
        return await().until(
                        relay::state,
                        state -> !state.ready() && Stream.of(words).allMatch(state.detail()::contains))
                .detail();
    }

    /** The shared broker's address for a relay that cannot reach it until the proxy is healed. */
    public static TcpProxy unreachableKafka(TestTopics topics) {
        String[] hostAndPort = topics.bootstrapServers().split(":");
        TcpProxy proxy = TcpProxy.to(hostAndPort[0], Integer.parseInt(hostAndPort[1]));
        proxy.dropAll();
        return proxy;
    }

    public RelayConfig.Builder config(RelayMode mode) {
        return config(database, topics).mode(mode);
    }

    /** Starts a relay and returns at once. */
    public Relay start(RelayConfig.Builder config) {
        return start(config, new SimpleMeterRegistry());
    }

    public Relay start(RelayConfig.Builder config, MeterRegistry registry) {
        Relay relay = Relay.create(config.build(), registry);
        relays.add(relay);
        relay.start();
        return relay;
    }

    /** Starts a relay and waits until it leads. */
    public Relay lead(RelayMode mode) {
        return lead(config(mode));
    }

    public Relay lead(RelayConfig.Builder config) {
        Relay relay = start(config);
        awaitLeading(relay);
        return relay;
    }

    /** Starts a relay and returns what kills it: it stores no last checkpoint, and does not hand the lease on. */
    public Runnable startToKill(RelayConfig.Builder config) {
        TcpProxy proxy = database.server().newProxy();
        Relay relay = start(config.databaseUrl(database.via(proxy).jdbcUrl()));
        return () -> {
            proxy.close();
            relay.close();
            database.execute("UPDATE outbox.lease SET expires_at = now()"); // in place of waiting for it
        };
    }

    /** Waits until the lease shows a leader that is ready, and streams or polls. */
    public void awaitLeader() {
        await().until(() -> database.value(
                Boolean.class,
                "SELECT ready AND expires_at > now() AND detail ~ '^(Streaming|Polling)' FROM outbox.lease"));
    }

    /** Makes a role with the documented grants and no others. Returns the settings of a relay that uses it. */
    public RelayConfig.Builder configWithOwnRole(RelayMode mode, String attributes) {
        database.execute("""
                CREATE ROLE %1$s LOGIN PASSWORD '%2$s' %3$s;
                GRANT USAGE ON SCHEMA outbox TO %1$s;
                GRANT SELECT, UPDATE, DELETE ON outbox.events TO %1$s;
                GRANT SELECT, INSERT, UPDATE, DELETE ON outbox.lease, outbox.checkpoints, outbox.parked_events,
                  outbox.discarded_events, outbox.erasures, outbox.audit TO %1$s""".formatted(database.name(), database.password(), attributes));
        return config(mode).credentials(database.name(), database.password());
    }

    public TestDatabase database() {
        return database;
    }

    /** Why the relay has refilled, each time. */
    public List<String> refills() {
        return database.list(String.class, "SELECT reason FROM outbox.audit WHERE action = 'refill' ORDER BY id");
    }

    /** The names of this database's replication slots. */
    public List<String> slots() {
        return database.list(
                String.class, "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    }

    /** Waits for the process of a relay that has ended to let go of the slot, and returns the slot's name. */
    public String awaitIdleSlot() {
        String slot = slots().get(0);
        await().until(() ->
                database.value(Boolean.class, "SELECT NOT active FROM pg_replication_slots WHERE slot_name = ?", slot));
        return slot;
    }

    public void assertNoCheckpointMovedBack() {
        assertThat(database.list(Long.class, """
                SELECT id FROM (
                  SELECT id, lsn < lag(lsn) OVER earlier
                    OR pg_snapshot_xmax(snapshot) < lag(pg_snapshot_xmax(snapshot)) OVER earlier AS moved_back
                  FROM outbox.checkpoints WINDOW earlier AS (ORDER BY id)) compared
                WHERE moved_back""")).isEmpty();
    }

    /** Commits events in one transaction. */
    public void write(int events) {
        database.execute(INSERT, events);
    }

    /** Waits until a stored checkpoint sees every row of the table. */
    public void awaitCheckpoint() {
        await().until(this::isCheckpointed);
    }

    public boolean isCheckpointed() {
        return database.value(Boolean.class, """
                SELECT EXISTS (
                  SELECT FROM (SELECT snapshot FROM outbox.checkpoints ORDER BY id DESC LIMIT 1) newest
                  WHERE NOT EXISTS (SELECT FROM outbox.events WHERE NOT pg_visible_in_snapshot(transaction_id, snapshot)))""");
    }

    public DeliveryCheck check() {
        return DeliveryCheck.of(database, topics).within(Duration.ofSeconds(90));
    }

    @Override
    public void close() {
        relays.forEach(Relay::close);
    }
}

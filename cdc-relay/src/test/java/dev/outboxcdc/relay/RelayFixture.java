package dev.outboxcdc.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayState.Phase;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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

package dev.outboxcdc.system.faults;

import static dev.outboxcdc.system.faults.Patience.awaitThroughOutages;

import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.operations.Intervention;
import dev.outboxcdc.relay.operations.Operations;
import dev.outboxcdc.relay.operations.ParkedSelection;
import dev.outboxcdc.relay.operations.Progress;
import dev.outboxcdc.relay.operations.ReplayRequest;
import dev.outboxcdc.relay.operations.Status;
import dev.outboxcdc.relay.operations.StoredOffset;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestKafka;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** What people do to a running outbox. Each action is tried until it has taken effect, whatever else is down. */
final class Operator implements AutoCloseable {
    static final String LIMIT = "max.message.bytes";
    static final int FIRST_LIMIT = 300_000;

    /** The limit only ever rises, so that an event which Kafka has taken once can be sent again. */
    private static final int LIMIT_STEP = 2_000;

    /** So far above the limit that no raise lets a discarded event through. */
    private static final int HOPELESS_EXCESS = 1_000_000;

    private static final Intervention WHY = new Intervention("fault run", "It is on the schedule");

    private final TestDatabase database;
    private final TestKafka kafka;
    private final Operations operations;
    private final List<UUID> oversized = new CopyOnWriteArrayList<>();
    private final List<UUID> hopeless = new CopyOnWriteArrayList<>();
    private int raises;
    private int discards;

    Operator(TestDatabase database, TestKafka kafka) {
        this.database = database;
        this.kafka = kafka;
        this.operations = Operations.open(RelayConfig.builder()
                .databaseUrl(database.jdbcUrl())
                .credentials(database.user(), database.password())
                .bootstrapServers(kafka.bootstrapServers())
                .build());
    }

    /** Writes an event that Kafka refuses until its own {@link #raiseLimit}. */
    void writeOversized(String aggregateId) {
        write(aggregateId, 0, oversized);
    }

    /** Writes an event that holds its aggregate back until its own {@link #discard}. */
    void writeHopeless(String aggregateId) {
        write(aggregateId, HOPELESS_EXCESS, hopeless);
    }

    void raiseLimit() {
        UUID id = oversized.get(raises++);
        awaitThroughOutages(id + " is parked").until(() -> operations.parked(id).isPresent());
        ConfigEntry limit = new ConfigEntry(LIMIT, Integer.toString(FIRST_LIMIT + raises * LIMIT_STEP));
        awaitThroughOutages("the limit is raised")
                .untilAsserted(() -> kafka.admin()
                        .incrementalAlterConfigs(Map.of(
                                new ConfigResource(ConfigResource.Type.TOPIC, Workload.ORDER_TOPIC),
                                List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
                        .all()
                        .get());
    }

    void discard() {
        UUID id = hopeless.get(discards++);
        // An attempt whose answer was lost may have worked.
        awaitThroughOutages(id + " is discarded")
                .until(() -> database.value(
                                Boolean.class, "SELECT EXISTS (SELECT FROM outbox.discarded_events WHERE id = ?)", id)
                        || operations.discard(ParkedSelection.event(id), WHY).events() == 1);
    }

    UUID[] discarded() {
        return hopeless.toArray(UUID[]::new);
    }

    void replay(int checkpointsBack) {
        awaitThroughOutages("a replay has ended").untilAsserted(() -> {
            List<StoredOffset> offsets = operations.checkpoints(checkpointsBack);
            String lsn = offsets.get(offsets.size() - 1).lsn();
            operations.replay(ReplayRequest.fromLsn(lsn), WHY, Progress.NONE);
        });
    }

    void dropSlot() {
        seizeSlot("pg_drop_replication_slot(slot_name)");
    }

    void advanceSlot() {
        seizeSlot("pg_replication_slot_advance(slot_name, pg_current_wal_lsn())");
    }

    Status status() {
        return operations.status();
    }

    @Override
    public void close() {
        operations.close();
    }

    /** Only a free slot can be changed, so this has to come between the walsender's end and the relay's return. */
    private void seizeSlot(String change) {
        awaitThroughOutages(change).until(() -> database.value(Long.class, """
                WITH ended AS MATERIALIZED (
                  SELECT slot_name, pg_terminate_backend(active_pid), pg_sleep(0.05) FROM pg_replication_slots)
                SELECT count(%s::text) FROM ended""".formatted(change)) == 1);
    }

    private void write(String aggregateId, int excess, List<UUID> kind) {
        UUID id = UUID.randomUUID();
        int bytes = FIRST_LIMIT + oversized.size() * LIMIT_STEP + excess;
        kind.add(id);
        awaitThroughOutages("a large event is written")
                .untilAsserted(
                        () -> database.execute("""
                        INSERT INTO outbox.events (id, source, aggregate_type, aggregate_id, type, payload)
                        VALUES (?, ?, 'order', ?, ?, to_json(repeat('x', ?))) ON CONFLICT DO NOTHING""", id, Workload.SOURCE, aggregateId, Workload.EVENT_TYPE, bytes));
    }
}

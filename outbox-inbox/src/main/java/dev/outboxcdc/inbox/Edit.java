package dev.outboxcdc.inbox;

import static dev.outboxcdc.inbox.EventState.CONFLICT;
import static dev.outboxcdc.inbox.EventState.JOINING;
import static dev.outboxcdc.inbox.EventState.PARKED;
import static dev.outboxcdc.inbox.EventState.RETRYING;
import static dev.outboxcdc.inbox.EventState.WAITING;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One intervention's transaction; {@link InboxOperations} says what each does. It takes the consumer's lock alone, so it
 * meets no batch, and raises the revision of what it changes, so that a batch read before it is dropped.
 */
final class Edit {
    private static final String RETRY = """
            UPDATE inbox.held
            SET state = 'RETRYING', attempts = 0, failing_since = NULL, due_at = now(), revision = revision + 1
            """;

    /** The id is remembered, or a replay would bring the event back. */
    private static final String DROP = """
            WITH dropped AS (DELETE FROM inbox.held WHERE %s RETURNING event_id, source, consumer),
            remembered AS (
                INSERT INTO inbox.processed (event_id, source, consumer, state, expires_at)
                SELECT event_id, source, consumer, 'SKIPPED', now() + id_retention
                FROM dropped JOIN inbox.consumers ON name = consumer
                ON CONFLICT DO NOTHING)
            SELECT count(*) FROM dropped""";

    private static final String MOVE = """
            UPDATE inbox.aggregates SET version = greatest(version, ?), first_version = greatest(first_version, 1)
            WHERE (aggregate_id, aggregate_type, source, tenant, consumer) = (?, ?, ?, ?, ?)""";

    private static final String OF_AGGREGATE = "WHERE (aggregate_id, aggregate_type, source, tenant) = (?, ?, ?, ?)";

    /** An event that had failed is made due, since it now has nothing to fail on. */
    private static final String ERASE = """
            UPDATE inbox.held AS h
            SET type = ?, headers = placeholder.headers, value = NULL, revision = revision + 1,
                error = CASE WHEN state = 'CONFLICT' THEN error END,
                due_at = CASE WHEN state IN ('PARKED', 'RETRYING') THEN now() ELSE due_at END,
                state = CASE WHEN state = 'PARKED' THEN 'RETRYING' ELSE state END
            FROM unnest(?::bigint[], ?::text[]) AS placeholder (entry, headers) WHERE h.entry = placeholder.entry""";

    private static final String AUDIT = """
            INSERT INTO inbox.audit
                (consumer, action, actor, reason, detail, source, event_id, aggregate_type, aggregate_id, tenant)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""";

    private final Database database;
    private final Connection connection;
    private final Intervention why;

    private Edit(Database database, Connection connection, Intervention why) {
        this.database = database;
        this.connection = connection;
        this.why = why;
    }

    static Edit begin(Database database, Connection connection, Intervention why) throws SQLException {
        database.statements()
                .add(Database.READ_COMMITTED)
                .add("SET LOCAL lock_timeout = '10s'")
                .add(Database.COMMIT_SYNCHRONOUSLY)
                .run(connection);
        return new Edit(database, connection, why);
    }

    static InboxException unknownConsumer(String name) {
        return new InboxException("No consumer named '" + name + "' has run against this inbox");
    }

    AuditEntry retry(long entry) throws SQLException {
        HeldEvent event = lock(entry, "retried", PARKED, RETRYING);
        update(RETRY + "WHERE entry = ?", entry);
        return audit(event, "retry", "Retrying after " + event.attempts() + " attempts");
    }

    AuditEntry retryAll(String consumer) throws SQLException {
        lock(consumer);
        long count = count(
                "WITH changed AS (" + RETRY + "WHERE consumer = ? AND state = 'PARKED' RETURNING 1)"
                        + " SELECT count(*) FROM changed",
                consumer);
        return audit(consumer, "retry-all", null, null, "Retrying " + count + " parked events");
    }

    AuditEntry skip(long entry) throws SQLException {
        HeldEvent event = lock(entry, "skipped", PARKED, RETRYING, CONFLICT);
        UUID lane = laneOf(entry);
        count(DROP.formatted("entry = ?"), entry);
        if (event.state() != CONFLICT) {
            moveTo(event, lane, event.version());
        }
        return audit(
                event, "skip", "Dropped the event" + (event.version() > 0 ? " of version " + event.version() : ""));
    }

    AuditEntry skipGap(long entry) throws SQLException {
        HeldEvent event = lock(entry, "released from a gap", WAITING, JOINING);
        UUID lane = laneOf(entry);
        long first = count("""
                SELECT entry FROM inbox.held WHERE lane = ? AND consumer = ? AND state <> 'CONFLICT'
                ORDER BY version, entry LIMIT 1""", lane, event.consumer());
        if (first != entry) {
            throw new InboxException(
                    "Entry %d waits behind entry %d: deal with that one first".formatted(entry, first));
        }
        if (event.version() - 1 <= event.aggregateVersion()) {
            throw new InboxException(
                    "Entry " + entry + " waits for no missing version: a running consumer will apply it");
        }
        moveTo(event, lane, event.version() - 1);
        return audit(
                event,
                "skip-gap",
                "Gave up on versions %d to %d".formatted(event.aggregateVersion() + 1, event.version() - 1));
    }

    AuditEntry skipConflicts(String consumer) throws SQLException {
        lock(consumer);
        long count = count(DROP.formatted("consumer = ? AND state = 'CONFLICT'"), consumer);
        return audit(consumer, "skip-conflicts", null, null, "Dropped " + count + " conflicting events");
    }

    AuditEntry force(long entry) throws SQLException {
        HeldEvent event = lock(entry, "forced", CONFLICT);
        update(RETRY + ", version = 0, lane = gen_random_uuid() WHERE entry = ?", entry);
        return audit(event, "force", "Applying a second event of version " + event.version() + " out of order");
    }

    List<AuditEntry> erase(AggregateId aggregate) throws SQLException {
        Object[] key = {aggregate.id(), aggregate.type(), aggregate.source(), aggregate.tenant()};
        List<AuditEntry> entries = new ArrayList<>();
        for (String consumer : database.query(
                connection,
                "SELECT DISTINCT consumer FROM inbox.held " + OF_AGGREGATE + " ORDER BY consumer",
                row -> row.getString(1),
                key)) {
            lock(consumer);
            List<HeldEvent> events = held(OF_AGGREGATE, key).stream()
                    .filter(event -> event.consumer().equals(consumer))
                    .toList();
            update(
                    ERASE,
                    Envelope.DISCARDED,
                    Statements.column(events, HeldEvent::entry),
                    Statements.column(events, event -> HeldEvents.encode(placeholder(event, aggregate))));
            entries.add(audit(consumer, "erase", null, aggregate, "Erased " + events.size() + " held events"));
        }
        return entries;
    }

    /**
     * Kafka's offsets go first and the database commits last. A crash between the two only delivers duplicates, and an
     * instance that starts between them waits for the lock and then sees the new generation.
     */
    AuditEntry reset(String consumer, Map<String, ?> kafkaSettings) throws SQLException {
        String group = lock(consumer);
        ConsumerGroups.delete(group, kafkaSettings);
        for (String table : List.of("held", "processed", "aggregates", "partitions")) {
            update("DELETE FROM inbox." + table + " WHERE consumer = ?", consumer);
        }
        update("UPDATE inbox.consumers SET generation = generation + 1 WHERE name = ?", consumer);
        return audit(
                consumer,
                "reset",
                null,
                null,
                "Forgot all ids, versions, held events and the offsets of group " + group);
    }

    private static List<RawRecord.Header> placeholder(HeldEvent event, AggregateId aggregate) {
        List<RawRecord.Header> headers = new ArrayList<>(List.of(
                RawRecord.Header.of("ce_specversion", "1.0"),
                RawRecord.Header.of("ce_id", event.id().id()),
                RawRecord.Header.of("ce_source", aggregate.source()),
                RawRecord.Header.of("ce_type", Envelope.DISCARDED),
                RawRecord.Header.of("ce_subject", aggregate.id()),
                RawRecord.Header.of("ce_aggregatetype", aggregate.type()),
                RawRecord.Header.of("ce_tenant", aggregate.tenant())));
        if (event.version() > 0) {
            headers.add(RawRecord.Header.of("ce_aggregateversion", Long.toString(event.version())));
        }
        return headers;
    }

    /** Sets the aggregate's version, if the event has one, and lets the next in line go. */
    private void moveTo(HeldEvent event, UUID lane, long version) throws SQLException {
        Statements sql = database.statements();
        if (event.version() > 0) {
            AggregateId aggregate = Objects.requireNonNull(event.aggregate());
            sql.add(
                    MOVE,
                    version,
                    aggregate.id(),
                    aggregate.type(),
                    aggregate.source(),
                    aggregate.tenant(),
                    event.consumer());
        }
        new HeldEvents(event.consumer()).release(sql, Map.of(lane, Math.max(version, event.aggregateVersion())));
        sql.run(connection);
    }

    /** Returns the consumer's Kafka group. */
    private String lock(String consumer) throws SQLException {
        Statements sql = database.statements();
        database.lockConsumer(sql, consumer, true);
        List<String> group =
                sql.query("SELECT group_id FROM inbox.consumers WHERE name = ?", row -> row.getString(1), consumer);
        sql.run(connection);
        return group.stream().findFirst().orElseThrow(() -> unknownConsumer(consumer));
    }

    private HeldEvent lock(long entry, String verb, EventState... allowed) throws SQLException {
        lock(find(entry).consumer());
        HeldEvent event = find(entry);
        if (!List.of(allowed).contains(event.state())) {
            String remedy = switch (event.state()) {
                case CONFLICT -> "Skip it or force it";
                case WAITING, JOINING -> "Deal with the event before it, or skip the gap";
                default -> "Retry it or skip it";
            };
            throw new InboxException(
                    "Entry %d is %s, so it cannot be %s. %s".formatted(entry, event.state(), verb, remedy));
        }
        return event;
    }

    private HeldEvent find(long entry) throws SQLException {
        return held("WHERE entry = ?", entry).stream()
                .findFirst()
                .orElseThrow(
                        () -> new InboxException("No event is held as entry " + entry + ". It may be done by now"));
    }

    private List<HeldEvent> held(String condition, Object... values) throws SQLException {
        Statements sql = database.statements();
        List<HeldEvent> events = InboxQueries.held(sql, condition, values);
        sql.run(connection);
        return events;
    }

    private UUID laneOf(long entry) throws SQLException {
        return database.query(
                        connection,
                        "SELECT lane FROM inbox.held WHERE entry = ?",
                        row -> row.getObject(1, UUID.class),
                        entry)
                .get(0);
    }

    private AuditEntry audit(HeldEvent event, String action, String detail) throws SQLException {
        return audit(event.consumer(), action, event.id(), event.aggregate(), detail);
    }

    private AuditEntry audit(
            String consumer, String action, @Nullable EventId event, @Nullable AggregateId aggregate, String detail)
            throws SQLException {
        String aggregateSource = aggregate == null ? null : aggregate.source();
        Statements sql = database.statements()
                .add(
                        AUDIT,
                        consumer,
                        action,
                        why.actor(),
                        why.reason(),
                        detail,
                        event == null ? aggregateSource : event.source(),
                        event == null ? null : event.id(),
                        aggregate == null ? null : aggregate.type(),
                        aggregate == null ? null : aggregate.id(),
                        aggregate == null ? null : aggregate.tenant());
        List<AuditEntry> written = InboxQueries.audit(sql, "WHERE consumer = ? ORDER BY id DESC LIMIT 1", consumer);
        sql.run(connection);
        return written.get(0);
    }

    private void update(String sql, @Nullable Object... values) throws SQLException {
        database.statements().add(sql, values).run(connection);
    }

    private long count(String sql, Object... values) throws SQLException {
        return database.query(connection, sql, row -> row.getLong(1), values).get(0);
    }
}

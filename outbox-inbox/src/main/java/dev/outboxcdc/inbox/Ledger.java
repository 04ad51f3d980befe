package dev.outboxcdc.inbox;

import static dev.outboxcdc.inbox.Statements.column;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of a batch: one round trip before its handlers and one after them.
 *
 * <p>Locks are always taken in one order: the consumer, its partitions, its aggregates, each sorted. So the inbox's own
 * statements cannot deadlock, whichever instances or partitions hold the same aggregate.
 */
final class Ledger {
    /**
     * What the tables say about one delivery.
     *
     * @param heldRevision the revision of the held event with the same id, or -1
     * @param head read only for the first delivery of each lane
     */
    record Known(
            boolean processed, long heldEntry, int heldRevision, Lane.Position position, Lane.@Nullable Head head) {}

    /**
     * What a batch starts from.
     *
     * @param join how the consumer came to the batch's partition; null for held events
     */
    record Opening(boolean wasReset, @Nullable Join join, List<Known> known) {}

    /**
     * When a consumer first read a partition.
     *
     * @param late its start had expired by then
     */
    record Join(boolean late, long atMillis) {}

    /** An aggregate's new position. */
    record Move(AggregateId aggregate, Lane.Position position) {}

    /** A frozen or cut-off instance must not keep its locks. The user's own limits are kept. */
    private static final String LIMIT_TIME = """
            SELECT set_config(name, ?, true)
            FROM unnest(ARRAY['idle_in_transaction_session_timeout', 'statement_timeout']) AS name
            WHERE current_setting(name) = '0'""";

    /**
     * A cursor WITH HOLD is run by COMMIT, and this one fails. So until it is closed nobody can commit half a batch, by
     * whatever route; and closing it fails if the transaction was aborted or rolled back in the meantime.
     */
    private static final String FORBID_COMMIT =
            "DECLARE outbox_inbox_batch NO SCROLL CURSOR WITH HOLD FOR SELECT inbox.refuse_commit()";

    private static final String ALLOW_COMMIT = "CLOSE outbox_inbox_batch";

    // These two write the rows that they lock, so that under REPEATABLE READ a stale snapshot fails instead of
    // deciding.
    private static final String LOCK_PARTITIONS = """
            INSERT INTO inbox.partitions AS p (consumer, topic, partition, first_offset)
            SELECT DISTINCT ?, topic, partition, ? FROM unnest(?::text[], ?::int[]) AS batch (topic, partition)
            ORDER BY topic, partition
            ON CONFLICT (consumer, topic, partition) DO UPDATE SET first_offset = p.first_offset
            RETURNING first_offset > 0, (date_part('epoch', joined_at) * 1000)::bigint""";

    private static final String LOCK_AGGREGATES = """
            INSERT INTO inbox.aggregates AS a (aggregate_id, aggregate_type, source, tenant, consumer)
            SELECT *, ? FROM unnest(?::text[], ?::text[], ?::text[], ?::text[])
            ON CONFLICT ON CONSTRAINT aggregates_pkey DO UPDATE SET version = a.version""";

    private static final String LOOK_UP = """
            SELECT p.found, h.entry, coalesce(h.revision, -1), a.version, a.first_version, a.joined_on,
                   head.entry, head.version
            FROM unnest(?::text[], ?::text[], ?::uuid[], ?::text[], ?::text[], ?::text[]) WITH ORDINALITY
                 AS e (id, source, lane, aggregate_id, aggregate_type, tenant, n)
            CROSS JOIN (SELECT ?::text) AS c (name)
            LEFT JOIN LATERAL (
                SELECT true FROM inbox.processed
                WHERE (event_id, source, consumer) = (e.id, e.source, c.name) LIMIT 1) AS p (found) ON true
            LEFT JOIN LATERAL (
                SELECT entry, revision FROM inbox.held
                WHERE (event_id, source, consumer) = (e.id, e.source, c.name) LIMIT 1) AS h ON true
            LEFT JOIN LATERAL (
                SELECT version, first_version, joined_on FROM inbox.aggregates
                WHERE (aggregate_id, aggregate_type, source, tenant, consumer)
                    = (e.aggregate_id, e.aggregate_type, e.source, e.tenant, c.name) LIMIT 1) AS a ON true
            LEFT JOIN LATERAL (
                SELECT entry, version FROM inbox.held
                WHERE (lane, consumer) = (e.lane, c.name) AND state <> 'CONFLICT'
                ORDER BY version, entry LIMIT 1) AS head ON true
            ORDER BY e.n""";

    /** No ON CONFLICT: if the same id was applied beside us under another lock, this transaction must fail. */
    private static final String REMEMBER = """
            INSERT INTO inbox.processed (event_id, source, state, consumer, expires_at)
            SELECT *, ?, now() + ?::interval FROM unnest(?::text[], ?::text[], ?::text[])""";

    private static final String MOVE = """
            INSERT INTO inbox.aggregates
                (aggregate_id, aggregate_type, source, tenant, version, first_version, joined_on, consumer)
            SELECT *, ? FROM unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::text[])
            ON CONFLICT ON CONSTRAINT aggregates_pkey DO UPDATE
            SET version = excluded.version, first_version = excluded.first_version, joined_on = excluded.joined_on""";

    private static final Comparator<AggregateId> LOCK_ORDER = Comparator.comparing(AggregateId::id)
            .thenComparing(AggregateId::type)
            .thenComparing(AggregateId::source)
            .thenComparing(AggregateId::tenant);

    private final Database database;
    private final InboxSettings settings;
    private final HeldEvents held;

    Ledger(Database database, InboxSettings settings) {
        this.database = database;
        this.settings = settings;
        this.held = new HeldEvents(settings.consumer());
    }

    /** Locks what the batch touches, and only then reads it. */
    Opening open(Connection connection, Origin origin, List<Delivery> batch, boolean alone) throws SQLException {
        String consumer = settings.consumer();
        Statements sql = database.statements()
                .add(LIMIT_TIME, Long.toString(settings.handlerTimeout().toMillis()))
                .byIndex();
        database.lockConsumer(sql, consumer, alone);
        List<Long> generation =
                sql.query("SELECT generation FROM inbox.consumers WHERE name = ?", row -> row.getLong(1), consumer);
        // The partition's lock stands in for the aggregate's where there is no version.
        List<Delivery> byPartition = origin.isKafka()
                ? batch.subList(0, 1)
                : batch.stream().filter(delivery -> !delivery.isVersioned()).toList();
        List<Join> joins = sql.query(
                LOCK_PARTITIONS,
                row -> new Join(row.getBoolean(1), row.getLong(2)),
                consumer,
                origin.startOffset(),
                column(byPartition, delivery -> delivery.record().topic()),
                column(byPartition, delivery -> delivery.record().partition()));
        lockAggregates(sql, batch);
        // Once per lane: the front of a long line that is being drained is full of dead index entries.
        Set<UUID> lanes = new HashSet<>();
        List<Known> known = sql.query(
                LOOK_UP,
                Ledger::known,
                column(batch, delivery -> delivery.id().id()),
                column(batch, delivery -> delivery.id().source()),
                column(batch, delivery -> lanes.add(delivery.lane()) ? delivery.lane() : null),
                column(
                        batch,
                        delivery ->
                                delivery.isVersioned() ? delivery.aggregate().id() : null),
                column(
                        batch,
                        delivery ->
                                delivery.isVersioned() ? delivery.aggregate().type() : null),
                column(
                        batch,
                        delivery ->
                                delivery.isVersioned() ? delivery.aggregate().tenant() : null),
                consumer);
        sql.byAnyPlan().add(FORBID_COMMIT).run(connection);
        return new Opening(!generation.contains(origin.generation()), origin.isKafka() ? joins.get(0) : null, known);
    }

    private void lockAggregates(Statements sql, List<Delivery> batch) {
        List<AggregateId> aggregates = batch.stream()
                .filter(Delivery::isVersioned)
                .map(Delivery::aggregate)
                .distinct()
                .sorted(LOCK_ORDER)
                .toList();
        sql.add(
                LOCK_AGGREGATES,
                settings.consumer(),
                column(aggregates, AggregateId::id),
                column(aggregates, AggregateId::type),
                column(aggregates, AggregateId::source),
                column(aggregates, AggregateId::tenant));
    }

    private static Known known(ResultSet row) throws SQLException {
        return new Known(
                row.getBoolean(1),
                row.getLong(2),
                row.getInt(3),
                new Lane.Position(row.getLong(4), row.getLong(5), row.getString(6)),
                row.getLong(7) == 0 ? null : new Lane.Head(row.getLong(7), row.getLong(8)));
    }

    /** Fails if a handler has left the transaction aborted or has ended it. */
    void checkIntact(Connection connection) throws SQLException {
        database.statements().add(ALLOW_COMMIT).run(connection);
    }

    /**
     * Writes what became of the batch.
     *
     * @param lanes the version of each lane that has held events
     * @return whether a held event's turn has come
     */
    boolean close(Connection connection, List<Outcome> outcomes, Collection<Move> moves, Map<UUID, Long> lanes)
            throws SQLException {
        List<Outcome> done = outcomes.stream().filter(Outcome::isDone).toList();
        Statements sql =
                database.statements().add(Database.COMMIT_SYNCHRONOUSLY).byIndex();
        sql.add(
                REMEMBER,
                settings.consumer(),
                settings.idRetention().toString(),
                column(done, outcome -> outcome.delivery().id().id()),
                column(done, outcome -> outcome.delivery().id().source()),
                column(done, outcome -> Objects.requireNonNull(outcome.state()).name()));
        sql.add(
                MOVE,
                settings.consumer(),
                column(moves, move -> move.aggregate().id()),
                column(moves, move -> move.aggregate().type()),
                column(moves, move -> move.aggregate().source()),
                column(moves, move -> move.aggregate().tenant()),
                column(moves, move -> move.position().version()),
                column(moves, move -> move.position().firstVersion()),
                column(moves, move -> move.position().joinedOn()));
        held.save(sql, outcomes);
        List<Long> released = held.release(sql, lanes);
        sql.byAnyPlan().run(connection);
        return !released.isEmpty();
    }
}

package dev.outboxcdc.relay.internal.table;

import dev.outboxcdc.relay.internal.database.Condition;
import dev.outboxcdc.relay.internal.database.Lsn;
import dev.outboxcdc.relay.internal.database.Session;
import org.jspecify.annotations.Nullable;

/**
 * The events that one snapshot sees and an earlier one does not. Unlike a range of ids or times, a series of spans
 * skips no transaction that was slow to commit.
 *
 * @param lsn an offset at or after every commit that the later snapshot sees
 * @param first the lowest position among the events
 * @param last the highest, or zero if there are none
 */
public record Span(String since, String until, long lsn, long first, long last, long events) {

    /**
     * A condition on the events table with two parameters, the earlier snapshot twice: the rows that it does not see.
     * It is {@code NOT pg_visible_in_snapshot()} in a form that the index on transaction ids can serve.
     */
    public static final String UNSEEN = """
            (transaction_id >= pg_snapshot_xmax(?::pg_snapshot)
             OR transaction_id = ANY (ARRAY(SELECT pg_snapshot_xip(?::pg_snapshot))))""";

    /** From a snapshot to the present. */
    public static Span since(Session session, String since) {
        return between(session, since, null);
    }

    /** From a snapshot to a later one, or to the present if that is null. */
    public static Span between(Session session, String since, @Nullable String until) {
        return session.one(
                """
                SELECT later.snapshot, pg_current_wal_insert_lsn() AS lsn, found.*
                FROM (SELECT coalesce(?::pg_snapshot, pg_current_snapshot()) AS snapshot OFFSET 0) later,
                LATERAL (
                  SELECT min(position) AS first, max(position) AS last, count(*) AS events FROM outbox.events
                  WHERE (transaction_id >= pg_snapshot_xmax(?::pg_snapshot) AND transaction_id < pg_snapshot_xmax(later.snapshot)
                         OR transaction_id = ANY (ARRAY(SELECT pg_snapshot_xip(?::pg_snapshot))))
                    AND pg_visible_in_snapshot(transaction_id, later.snapshot)) found""",
                row -> new Span(
                        since,
                        row.getString("snapshot"),
                        Lsn.read(row, "lsn"),
                        row.getLong("first"),
                        row.getLong("last"),
                        row.getLong("events")),
                until,
                since,
                since);
    }

    /** The span's rows after a position, as a condition on the events table. */
    public Condition after(long position) {
        return Condition.of("""
                position > ? AND position <= ?
                AND pg_visible_in_snapshot(transaction_id, ?::pg_snapshot)
                AND NOT pg_visible_in_snapshot(transaction_id, ?::pg_snapshot)""", Math.max(position, first - 1), last, until, since);
    }
}

package dev.outboxcdc.relay.internal.database;

/** Writes the audit trail. */
public final class Audit {

    /** The actor of what the relay does by itself. */
    public static final String RELAY = "relay";

    private Audit() {}

    /** Records work as it begins, so that a crash cannot hide it. Returns the entry's id. */
    public static long begin(Session session, String actor, String action, String subject, String reason) {
        return session.one(
                "INSERT INTO outbox.audit (actor, action, subject, reason) VALUES (?, ?, ?, ?) RETURNING id",
                row -> row.getLong(1),
                actor,
                action,
                subject,
                reason);
    }

    /** Adds how many events the work touched. */
    public static void end(Session session, long entry, long events) {
        session.execute("UPDATE outbox.audit SET events = ? WHERE id = ?", events, entry);
    }
}

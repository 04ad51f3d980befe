package dev.outboxcdc.relay.internal.database;

import dev.outboxcdc.relay.RelayException;
import dev.outboxcdc.relay.RelayState;
import dev.outboxcdc.relay.internal.config.Settings;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The right to lead, for five seconds at a time. All times are the database's, so the relays' clocks do not matter. A
 * leader that has lost the lease unawares can still send duplicates, but its epoch no longer lets it write.
 */
public record Lease(long epoch) {

    /** Takes the lease if it is free, expired or this owner's already. */
    public static Optional<Lease> tryAcquire(Session session, String owner, Settings settings) {
        return session.first(
                """
                UPDATE outbox.lease
                SET epoch = epoch + 1, owner = ?, mode = ?, expires_at = clock_timestamp() + interval '5 s',
                    ready = false, detail = 'Starting', wal_budget = ?, retention = ?::interval
                WHERE expires_at <= clock_timestamp() OR owner = ?
                RETURNING epoch""",
                row -> new Lease(row.getLong(1)),
                owner,
                settings.mode().name(),
                settings.walBudgetBytes(),
                settings.retention().toString(),
                owner);
    }

    /** Extends the lease and publishes the leader's state, or throws if another has taken it. */
    public void renew(Session session, RelayState state) {
        requireHeld(1 == session.execute("""
                UPDATE outbox.lease SET expires_at = clock_timestamp() + interval '5 s', ready = ?, detail = ?
                WHERE epoch = ?""", state.ready(), state.detail(), epoch));
    }

    /** Lets a standby take over at once, and leaves the reason for whoever asks. */
    public void release(Session session, String reason) {
        session.execute(
                "UPDATE outbox.lease SET expires_at = clock_timestamp(), ready = false, detail = ? WHERE epoch = ?",
                reason,
                epoch);
    }

    /** Runs the work in a transaction that no takeover can precede or interrupt. */
    public <T> T fenced(Session session, Supplier<T> work) {
        return session.inTransaction(() -> {
            requireHeld(session.first("SELECT FROM outbox.lease WHERE epoch = ? FOR KEY SHARE", row -> true, epoch)
                    .isPresent());
            return work.get();
        });
    }

    private static void requireHeld(boolean held) {
        if (!held) {
            throw new RelayException(
                    "The lease has passed on: another relay has taken it, or an erasure has ended the term");
        }
    }
}

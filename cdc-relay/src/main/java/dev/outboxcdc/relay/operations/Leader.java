package dev.outboxcdc.relay.operations;

import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.relay.internal.database.Session;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The relay that holds the lease, or held it last.
 *
 * @param alive false if the lease has expired, so that no relay is publishing
 * @param owner as {@code pid@host/random}; null if no relay has ever run
 * @param detail what it is doing, why it is not ready, or why there is none
 */
public record Leader(
        boolean alive,
        boolean ready,
        @Nullable String owner,
        @Nullable RelayMode mode,
        long epoch,
        Instant leaseExpiresAt,
        String detail) {

    static Leader read(Session session) {
        return session.one("SELECT *, expires_at > clock_timestamp() AS alive FROM outbox.lease", row -> {
            boolean alive = row.getBoolean("alive");
            String mode = row.getString("mode");
            Instant expiry = Session.instant(row, "expires_at");
            String detail = row.getString("detail");
            if (mode == null) {
                detail = "No relay has ever run on this outbox";
            } else if (!alive) {
                detail = "No relay is running: the lease ended at " + expiry.truncatedTo(ChronoUnit.SECONDS)
                        + ". The last leader's last report was: " + detail;
            }
            return new Leader(
                    alive,
                    alive && row.getBoolean("ready"),
                    row.getString("owner"),
                    mode == null ? null : RelayMode.valueOf(mode),
                    row.getLong("epoch"),
                    expiry,
                    detail);
        });
    }
}

package dev.outboxcdc.relay.operations;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One intervention, by an operator or by the relay itself.
 *
 * @param action replay, repair, retry, discard, erase, purge, slot drop, refill or restamp
 * @param events how many it touched; null while it runs, and if its process died
 * @param failure why it ended early, if it did
 */
public record AuditEntry(
        long id,
        Instant at,
        String actor,
        String databaseRole,
        String action,
        String subject,
        String reason,
        @Nullable Long events,
        @Nullable String failure) {}

package dev.outboxcdc.relay.operations;

import dev.outboxcdc.relay.internal.checkpoint.Checkpoint;
import dev.outboxcdc.relay.internal.database.Lsn;
import java.time.Instant;

/** A checkpoint: a WAL offset, written as {@code 0/16B3748}, that a replay can start from. */
public record StoredOffset(String lsn, Instant storedAt) {

    static StoredOffset of(Checkpoint checkpoint) {
        return new StoredOffset(Lsn.format(checkpoint.position().lsn()), checkpoint.storedAt());
    }
}

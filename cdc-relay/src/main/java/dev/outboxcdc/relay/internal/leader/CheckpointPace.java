package dev.outboxcdc.relay.internal.leader;

import dev.outboxcdc.relay.internal.checkpoint.Position;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which positions are worth a checkpoint: each while events flow, and few while only heartbeats do. A snapshot
 * trails its events by a heartbeat or two, so the first few after the last event count as well.
 */
final class CheckpointPace {

    private static final int TRAILING_CHECKPOINTS = 3;
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long IDLE_WAL_BYTES = 1 << 20;

    private @Nullable Position stored;
    private long storedNanos;
    private long storedEvents;
    private int trailing = TRAILING_CHECKPOINTS;

    /** Takes it that the caller stores the position if this returns true. */
    boolean admit(Position position, long settledEvents, long nowNanos) {
        if (settledEvents != storedEvents) {
            trailing = TRAILING_CHECKPOINTS + 1;
        }
        boolean due = stored == null
                || trailing > 0
                || !Objects.equals(position.publication(), stored.publication())
                || position.streamLsn() - stored.streamLsn() > IDLE_WAL_BYTES
                || nowNanos - storedNanos > IDLE_NANOS;
        if (!due || position.equals(stored)) {
            return false;
        }
        stored = position;
        storedNanos = nowNanos;
        storedEvents = settledEvents;
        trailing = Math.max(0, trailing - 1);
        return true;
    }

    boolean differsFromStored(Position position) {
        return !position.equals(stored);
    }
}

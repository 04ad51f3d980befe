package dev.outboxcdc.relay.operations;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event that Kafka refused, or that waits behind such an event of its aggregate.
 *
 * @param position rises with the version within an aggregate, and is the cursor of a listing
 * @param topic that of the last attempt
 * @param nextAttemptAt null unless an attempt is scheduled
 * @param blockedBy the first parked event of the aggregate, unless this is the one
 */
public record ParkedEvent(
        UUID id,
        long position,
        AggregateName aggregate,
        long version,
        String type,
        String topic,
        int payloadBytes,
        State status,
        Cause cause,
        @Nullable String lastError,
        int attempts,
        Instant parkedAt,
        @Nullable Instant nextAttemptAt,
        @Nullable UUID blockedBy) {

    /** What will happen to a parked event. */
    public enum State {
        /** It leaves by itself after the earlier events of its aggregate. */
        WAITING,
        /** The leader will try it again. */
        RETRYING,
        /** Its refusal is final or its attempts have run out. It stays until it is retried or discarded. */
        FAILED,
        /** The leader will send a placeholder in its place. */
        DISCARDING
    }

    /** Why an event is parked. */
    public enum Cause {
        /** Nothing is known to be wrong with it: it came after a parked event of its aggregate. */
        PREDECESSOR,
        TOPIC_MISSING,
        TOPIC_DENIED,
        TOPIC_ILLEGAL,
        TOO_LARGE,
        INVALID_RECORD
    }
}

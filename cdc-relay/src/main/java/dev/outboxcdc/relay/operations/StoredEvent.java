package dev.outboxcdc.relay.operations;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event as the outbox holds it, without its payload.
 *
 * @param time the event's own, which its writer may have chosen
 * @param checkpoint the oldest kept one that covers it, so it was published or parked by then
 * @param parked null unless it is
 */
public record StoredEvent(
        UUID id,
        AggregateName aggregate,
        long version,
        String type,
        Instant time,
        String topic,
        int payloadBytes,
        State state,
        boolean erased,
        @Nullable StoredOffset checkpoint,
        @Nullable ParkedEvent parked) {

    /** Where an event stands with the relay. */
    public enum State {
        /** Committed, and covered by no checkpoint. It may have reached Kafka in the last seconds. */
        UNSENT,
        /** Acknowledged by Kafka. */
        PUBLISHED,
        /** Refused by Kafka, or waiting behind an event that was. */
        PARKED,
        /** Given up by an operator. A placeholder is on Kafka. */
        DISCARDED
    }
}

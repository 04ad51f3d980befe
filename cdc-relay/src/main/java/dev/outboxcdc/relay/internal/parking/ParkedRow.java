package dev.outboxcdc.relay.internal.parking;

import dev.outboxcdc.relay.internal.event.Event;
import dev.outboxcdc.relay.internal.publish.Rejection;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A parked event with what its next attempt needs to know.
 *
 * @param cause null if it has only waited
 */
record ParkedRow(Event event, Rejection.@Nullable Cause cause, int attempts, Duration failingFor, boolean discard) {

    /** An event that has only just been refused. */
    static ParkedRow fresh(Event event) {
        return new ParkedRow(event, null, 0, Duration.ZERO, false);
    }

    /** What to send: the event, or its placeholder. That falls back on the template's topic if its own takes nothing. */
    Event outgoing() {
        if (!discard) {
            return event;
        }
        return event.asPlaceholder(cause != null && cause.concernsTopic() ? null : event.topic());
    }
}

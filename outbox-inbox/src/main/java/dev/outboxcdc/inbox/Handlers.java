package dev.outboxcdc.inbox;

import java.sql.Connection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds an event's handler and reads the payload for it. */
record Handlers(Map<String, Route<?>> byType, @Nullable Route<byte[]> otherwise, PayloadReader reader) {

    record Route<T>(Class<T> payloadType, EventHandler<T> handler) {
        private Call bind(Envelope envelope, PayloadReader reader) throws Exception {
            Object payload = payloadType == byte[].class ? envelope.data() : reader.read(envelope.data(), payloadType);
            if (payload == null) {
                throw new IllegalArgumentException("The payload is null, not a " + payloadType.getName());
            }
            InboxEvent<T> event = envelope.toEvent(payloadType.cast(payload));
            return connection -> handler.handle(event, connection);
        }
    }

    /** A handler with its event. */
    @FunctionalInterface
    interface Call {
        void run(Connection connection) throws Exception;
    }

    /**
     * Empty when the event's type has no handler.
     *
     * @throws Exception when the payload is unreadable
     */
    Optional<Call> callFor(Envelope envelope) throws Exception {
        Route<?> route = byType.get(envelope.type());
        if (route == null && !envelope.type().equals(Envelope.DISCARDED)) {
            route = otherwise;
        }
        return route == null ? Optional.empty() : Optional.of(route.bind(envelope, reader));
    }
}

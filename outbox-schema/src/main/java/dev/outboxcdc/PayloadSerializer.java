package dev.outboxcdc;

import java.io.IOException;

/** Turns an event's data into JSON, as {@code objectMapper::writeValueAsString} does. It must be thread-safe. */
@FunctionalInterface
public interface PayloadSerializer {

    /** Returns the JSON text that is to be the Kafka record's value. */
    String toJson(Object data) throws IOException;
}

package dev.outboxcdc.testkit;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the delivery check knows of a row of the events table.
 *
 * @param topic the row's own topic, or null for the one from the template
 * @param value the payload, empty if there is none
 */
@SuppressWarnings("ArrayRecordComponent") // Events are told apart by id, never by equals.
public record CommittedEvent(
        UUID id,
        String source,
        @Nullable String tenant,
        String aggregateType,
        String aggregateId,
        long version,
        String type,
        @Nullable String topic,
        byte[] value) {

    @Override
    public String toString() {
        return "%s (version %s of %s %s)".formatted(id, version, aggregateType, aggregateId);
    }
}

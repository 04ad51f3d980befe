package dev.outboxcdc.inbox;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record read as a CloudEvent.
 *
 * @param version 0 when it has none; otherwise there is an aggregate too
 * @param defect why it is no usable CloudEvent; its id is then made from its place in Kafka
 */
@SuppressWarnings("ArrayRecordComponent")
record Envelope(
        EventId id,
        String type,
        @Nullable AggregateId aggregate,
        long version,
        @Nullable Instant time,
        Map<String, String> attributes,
        byte[] data,
        @Nullable String defect) {

    /** The type of the placeholder that keeps a discarded event's id and version. */
    static final String DISCARDED = "dev.outboxcdc.discarded.v1";

    static Envelope defective(RawRecord record, String defect) {
        // The timestamp tells a redelivery from the same offset in a topic that was created again.
        var place = new EventId("kafka:" + record.topicPartition(), record.offset() + "@" + record.timestamp());
        return new Envelope(place, "", null, 0, null, Map.of(), new byte[0], defect);
    }

    /** Nothing here rests on an event's time, so an odd one is no reason to park the event. */
    static @Nullable Instant timeOf(@Nullable String text) {
        try {
            return text == null ? null : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException unreadable) {
            return null;
        }
    }

    <T> InboxEvent<T> toEvent(T payload) {
        return new InboxEvent<>(
                id.source(), id.id(), type, attributes.get("subject"), version, time, attributes, payload);
    }
}

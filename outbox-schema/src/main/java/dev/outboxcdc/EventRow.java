package dev.outboxcdc;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.sql.SQLDataException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An event as the values of its columns. The rules for those values are the database's, so that they hold for every
 * writer: this class refuses only what could not reach the database intact.
 */
final class EventRow {

    /** The columns that travel as text, in the order of {@link #text}. */
    static final List<String> TEXT_COLUMNS = List.of(
            "id",
            "tenant",
            "aggregate_type",
            "aggregate_id",
            "type",
            "time",
            "topic",
            "content_type",
            "data_schema",
            "payload",
            "extensions");

    private static final String DATA_EXCEPTION = "22000";
    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999999Z");

    private final @Nullable String[] texts;
    private final byte @Nullable [] payloadBytes;
    private long size;

    EventRow(OutboxEvent event, PayloadSerializer serializer) throws SQLDataException {
        texts = new @Nullable String[] {
            Objects.toString(event.id(), null),
            event.tenant(),
            event.aggregateType(),
            event.aggregateId(),
            event.type(),
            time(event.time()),
            event.topic(),
            event.contentType(),
            event.dataSchema() == null ? null : event.dataSchema().toASCIIString(),
            event.data() == null ? event.json() : serialize(event.data(), serializer),
            extensions(event.extensions())
        };
        payloadBytes = event.bytes();
        size = payloadBytes == null ? 0 : payloadBytes.length;
        for (int column = 0; column < texts.length; column++) {
            String text = texts[column];
            if (text != null) {
                if (!PostgresText.canHold(text)) {
                    throw refusal(TEXT_COLUMNS.get(column) + " holds a NUL character or half a surrogate pair");
                }
                size += text.length();
            }
        }
    }

    @Nullable
    String text(int column) {
        return texts[column];
    }

    byte @Nullable [] payloadBytes() {
        return payloadBytes;
    }

    /** Roughly the bytes that the row takes on the wire. */
    long size() {
        return size;
    }

    static SQLDataException refusal(String reason) {
        return new SQLDataException("The event is refused: " + reason, DATA_EXCEPTION);
    }

    private static @Nullable String time(@Nullable Instant time) throws SQLDataException {
        // PostgreSQL cannot parse the way in which Java writes other years, and its error would name no field.
        if (time != null && (time.isBefore(EARLIEST) || time.isAfter(LATEST))) {
            throw refusal("time must be within the years 0001 to 9999");
        }
        return Objects.toString(time, null);
    }

    private static String serialize(Object data, PayloadSerializer serializer) throws SQLDataException {
        try {
            return PostgresText.escapeLoneSurrogates(serializer.toJson(data));
        } catch (IOException | RuntimeException e) {
            throw refusal("payload: a " + data.getClass().getName() + " cannot be written as JSON ("
                    + SerializationFailure.describe(e) + ")");
        }
    }

    private static @Nullable String extensions(Map<String, Object> extensions) throws SQLDataException {
        if (extensions.isEmpty()) {
            return null;
        }
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, Object> extension : extensions.entrySet()) {
            String name = extension.getKey();
            Object value = extension.getValue();
            if (name == null || !PostgresText.canHold(name)) {
                throw refusal("extensions: a name may hold only a-z and 0-9");
            } else if (value instanceof String text && PostgresText.canHold(text)) {
                object.put(name, text);
            } else if (value instanceof Integer number) {
                object.put(name, number);
            } else if (value instanceof Boolean flag) {
                object.put(name, flag);
            } else {
                throw refusal("extensions: " + object.textNode(name)
                        + " must be a Boolean, an Integer or a String without control characters");
            }
        }
        return object.toString();
    }
}

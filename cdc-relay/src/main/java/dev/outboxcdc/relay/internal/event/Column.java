package dev.outboxcdc.relay.internal.event;

import java.util.Locale;

/** The columns of an event that the relay reads, from the WAL and from the table alike. */
public enum Column {
    POSITION,
    ID,
    SOURCE,
    TENANT,
    AGGREGATE_TYPE,
    AGGREGATE_ID,
    AGGREGATE_VERSION,
    TYPE,
    TIME,
    TOPIC,
    CONTENT_TYPE,
    DATA_SCHEMA,
    PAYLOAD,
    PAYLOAD_BYTES,
    EXTENSIONS,
    ADOPTED_ID;

    /** Its place in {@link #values()}. */
    @SuppressWarnings("EnumOrdinal") // It is never stored.
    public int index() {
        return ordinal();
    }

    /** Its name in SQL. */
    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.outboxcdc.adopt;

import java.util.Locale;

/** A part of an event that a column of the adopted table can fill. */
public enum EventField {
    /** The {@code id} header, and the event's id as well where it is a UUID. */
    ID,
    /** The aggregate type, which is the topic's name if there is no such column. */
    AGGREGATE_TYPE,
    /** The aggregate id, which is the Kafka key. */
    AGGREGATE_ID,
    /** The event's type, which is the aggregate type if there is no such column or it is empty. */
    TYPE,
    /** The whole name of the topic. */
    TOPIC,
    /** The Kafka value. */
    PAYLOAD,
    /** The tenant. */
    TENANT,
    /** The event's time, which is the time of forwarding if there is no such column. */
    TIME;

    /** The name of the column in the events table. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

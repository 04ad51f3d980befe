package dev.outboxcdc;

import java.util.UUID;

/**
 * What the database gave an appended event. Both values stand only if the transaction commits.
 *
 * @param id the event's id, {@code ce_id} on Kafka
 * @param version the event's place among its aggregate's events, counted from 1
 */
public record AppendedEvent(UUID id, long version) {}

package dev.outboxcdc.relay.operations;

import java.util.List;

/**
 * What has become of one aggregate's events.
 *
 * @param version its latest, which outlives the purge of its events
 * @param events the latest that are still kept, in version order
 * @param interventions the latest that named it or one of those events, newest first
 */
public record AggregateStory(
        AggregateName aggregate, long version, List<StoredEvent> events, List<AuditEntry> interventions) {}

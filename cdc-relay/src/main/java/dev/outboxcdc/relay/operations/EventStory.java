package dev.outboxcdc.relay.operations;

import java.util.List;

/**
 * What has become of one event.
 *
 * @param interventions the latest that named it or its aggregate, newest first
 */
public record EventStory(StoredEvent event, List<AuditEntry> interventions) {}

package dev.outboxcdc.relay.internal.checkpoint;

import java.time.Instant;

/**
 * A stored position.
 *
 * @param foreign whether it was stored in another cluster, so that its snapshot means nothing here
 * @param lastPosition the highest position in the table when it was stored
 */
public record Checkpoint(long id, Instant storedAt, Position position, boolean foreign, long lastPosition) {}

package dev.outboxcdc.relay.internal.debezium;

import dev.outboxcdc.relay.internal.config.DatabaseAddress;

/**
 * What to stream.
 *
 * @param tableOid the events table; rows of other tables are passed over
 * @param afterLsn the end of the last commit not to stream
 */
public record StreamRequest(DatabaseAddress server, String slot, String publication, long tableOid, long afterLsn) {}

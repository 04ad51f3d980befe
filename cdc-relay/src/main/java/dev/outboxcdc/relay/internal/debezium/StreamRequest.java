package dev.outboxcdc.relay.internal.debezium;

import dev.outboxcdc.relay.internal.config.DatabaseAddress;

/**
 * What to stream.
 *
 * @param tableOid the events table; rows of other tables are passed over
 * @param afterLsn the end of the last commit not to stream
 */
public record StreamRequest(DatabaseAddress server, String slot, String publication, long tableOid, long afterLsn) {

    /** What to check if the stream's server is not the one that the relay's other sessions see. */
    public static final String SAME_DATABASE =
            "outbox.database.replication-url must lead to the same database as outbox.database.url";
}

package dev.outboxcdc.relay;

/** Where a relay finds new events. Both modes keep the same promises, and an outbox can switch between them. */
public enum RelayMode {
    /** In the write-ahead log, through a logical replication slot. */
    WAL,
    /** In the table, for a database without logical replication. */
    POLL
}

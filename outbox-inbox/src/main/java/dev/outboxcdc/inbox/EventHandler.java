package dev.outboxcdc.inbox;

import java.sql.Connection;

/** Applies one event to the consumer's database. */
@FunctionalInterface
public interface EventHandler<T> {

    /**
     * Runs on one of the inbox's threads, in a transaction that it shares with other events of its batch.
     *
     * <p>What it writes through {@code connection} commits once. The call itself may be repeated, for instance when a
     * neighbour fails, so anything else that it does must be safe to repeat. The inbox ends the transaction: a commit or
     * a rollback by the handler is a failure, and {@code close()} does nothing.
     *
     * @throws PermanentFailureException to park the event at once
     * @throws Exception to have the event retried
     */
    void handle(InboxEvent<T> event, Connection connection) throws Exception;
}

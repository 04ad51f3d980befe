package dev.outboxcdc.inbox;

import java.sql.Connection;

/** Lets a framework own the inbox's transactions, so that its repositories join them. */
@FunctionalInterface
public interface InboxTransactions {

    /**
     * Begins a new transaction on the inbox's database, runs {@code work} once on this thread, and commits.
     *
     * <p>When {@code work} throws anything, roll back and throw it on, wrapped or not. Never return normally without
     * having committed. Keep nothing between calls, such as a JPA persistence context: a failed batch is run again in
     * parts.
     */
    void run(Work work) throws Exception;

    /**
     * Writes what the framework has kept back, as {@code EntityManager.flush()} does. It is called after each handler,
     * so that a late failure counts against the event that caused it and the next handler sees the changes.
     */
    default void flush() throws Exception {}

    /** What the inbox does inside one transaction. */
    @FunctionalInterface
    interface Work {
        /** Takes the transaction's connection, which has auto-commit off. */
        void run(Connection connection) throws Exception;
    }
}

package dev.outboxcdc.inbox;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The inbox's tables, reached through plain JDBC transactions. No state is left in a database session. */
record Database(DataSource dataSource, InboxSchema schema) {
    @FunctionalInterface
    interface Work<T, E extends Exception> {
        T run(Connection connection) throws SQLException, E;
    }

    /**
     * Kafka offsets are committed on the strength of the database's commit, so that must survive a crash or a failover
     * whatever the server's default is. A stricter setting is kept.
     */
    static final String COMMIT_SYNCHRONOUSLY = """
            SELECT set_config('synchronous_commit', 'on', true)
            WHERE current_setting('synchronous_commit') IN ('off', 'local')""";

    /** For transactions that are the inbox's alone, whatever level the pool has chosen for handlers. */
    static final String READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

    <T, E extends Exception> T transaction(Work<T, E> work) throws SQLException, E {
        try (Connection connection = dataSource.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try {
                T result = work.run(connection);
                connection.commit();
                connection.setAutoCommit(autoCommit);
                return result;
            } catch (Throwable failure) {
                try {
                    connection.rollback();
                    connection.setAutoCommit(autoCommit);
                } catch (SQLException connectionLost) {
                    failure.addSuppressed(connectionLost);
                }
                throw failure;
            }
        }
    }

    Statements statements() {
        return new Statements(schema);
    }

    <T> List<T> query(Connection connection, String sql, Statements.RowReader<T> reader, @Nullable Object... values)
            throws SQLException {
        Statements statements = statements();
        List<T> rows = statements.query(sql, reader, values);
        statements.run(connection);
        return rows;
    }

    /** Batches share a consumer's lock, and an operator's intervention takes it alone. */
    void lockConsumer(Statements statements, String consumer, boolean exclusive) {
        statements.add(
                exclusive
                        ? "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))"
                        : "SELECT pg_advisory_xact_lock_shared(hashtextextended(?, 0))",
                "outbox-inbox/" + schema.name() + "/" + consumer);
    }

    /** Turns a failure of the inbox's own statements into what an operator needs to read. */
    InboxException explain(Throwable failure) {
        if (failure instanceof InboxException explained) {
            return explained;
        }
        String summary = Failures.summarize(failure);
        return new InboxException(
                Failures.hasSqlState(failure, "42P01", "3F000", "42703", "42883")
                        ? ("The inbox's tables are missing or out of date in schema \"%s\". Apply its migrations"
                                        + " (InboxSchema), or name the right schema. %s")
                                .formatted(schema.name(), summary)
                        : "PostgreSQL: " + summary,
                failure);
    }
}

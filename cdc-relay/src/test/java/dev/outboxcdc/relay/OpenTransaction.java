package dev.outboxcdc.relay;

import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/** A transaction that has run one statement and stays open. Closing rolls it back. */
final class OpenTransaction implements AutoCloseable {

    private final Connection connection;

    OpenTransaction(TestDatabase database, String sql) throws SQLException {
        connection = database.connect();
        connection.setAutoCommit(false);
        execute(sql);
    }

    /** Has written an event of an aggregate of its own, so that it blocks no other writer. */
    static OpenTransaction withEvent(TestDatabase database, String aggregateId) throws SQLException {
        return new OpenTransaction(database, insertFor(aggregateId));
    }

    static String insertFor(String aggregateId) {
        return "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type) VALUES ('/orders', 'order', '%s', 'slow')"
                .formatted(aggregateId);
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    int pid() throws SQLException {
        return connection.unwrap(PGConnection.class).getBackendPID();
    }

    void commit() throws SQLException {
        connection.commit();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}

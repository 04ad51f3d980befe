package dev.outboxcdc.demo.orders;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Shorthand for JDBC. The outbox needs only a {@link Connection}, so any data access library can take its place. */
final class Sql {
    interface Step<T, R> {
        R apply(T input) throws SQLException;
    }

    private Sql() {}

    static <R> R transaction(DataSource database, Step<Connection, R> work) throws SQLException {
        try (Connection connection = database.getConnection()) {
            connection.setAutoCommit(false);
            try {
                R result = work.apply(connection);
                connection.commit();
                return result;
            } catch (SQLException | RuntimeException e) {
                connection.rollback();
                throw e;
            }
        }
    }

    static <R> List<R> query(Connection connection, String sql, Step<ResultSet, R> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = bind(statement, parameters).executeQuery()) {
            List<R> results = new ArrayList<>();
            while (rows.next()) {
                results.add(reader.apply(rows));
            }
            return results;
        }
    }

    /** Returns whether any row was written. */
    static boolean update(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return bind(statement, parameters).executeUpdate() > 0;
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }
}

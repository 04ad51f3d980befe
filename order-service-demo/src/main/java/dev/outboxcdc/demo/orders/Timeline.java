package dev.outboxcdc.demo.orders;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** What has happened to each order, and when this service learned of it. */
final class Timeline {
    enum Step {
        PLACED,
        /** Kafka has the order's event. That says nothing yet about the stock. */
        PUBLISHED,
        RESERVED,
        REJECTED,
        NOTIFIED,
        CANCELLED,
        RELEASED
    }

    record Entry(Step step, Instant at) {}

    private Timeline() {}

    /** Keeps the first time of each step. An order of another system on the same topic has no timeline here. */
    static void add(Connection connection, UUID orderId, Step step) throws SQLException {
        Sql.update(
                connection,
                "INSERT INTO timeline (order_id, step) SELECT id, ? FROM orders WHERE id = ? ON CONFLICT DO NOTHING",
                step.name(),
                orderId);
    }

    static List<Entry> of(Connection connection, UUID orderId) throws SQLException {
        return Sql.query(
                connection,
                "SELECT step, at FROM timeline WHERE order_id = ? ORDER BY at",
                row -> new Entry(
                        Step.valueOf(row.getString("step")),
                        row.getTimestamp("at").toInstant()),
                orderId);
    }
}

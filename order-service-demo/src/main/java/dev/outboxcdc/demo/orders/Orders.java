package dev.outboxcdc.demo.orders;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.demo.orders.Timeline.Step;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Changes orders. Each change appends its event on the same connection, so the two commit together or not at all. The
 * row is written first: its lock gives the events the same order as the changes.
 */
final class Orders {
    /** The payload of {@code order.created.v1}, {@code order.confirmed.v1} and {@code order.cancelled.v1}. */
    record OrderData(UUID orderId, String sku, int quantity) {}

    record Placement(Order order, boolean isNew) {}

    private final Outbox outbox;

    Orders(Outbox outbox) {
        this.outbox = outbox;
    }

    /** Of racing requests with one key, the unique index lets one insert. The others wait, and get its order. */
    Placement place(Connection connection, String key, OrderRequest request) throws SQLException {
        boolean isNew = Sql.update(
                connection,
                "INSERT INTO orders (idempotency_key, sku, quantity) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                key,
                request.sku(),
                request.quantity());
        UUID id = Sql.query(
                        connection,
                        "SELECT id FROM orders WHERE idempotency_key = ?",
                        row -> row.getObject("id", UUID.class),
                        key)
                .get(0);
        if (isNew) {
            Timeline.add(connection, id, Step.PLACED);
            announce(connection, "order.created.v1", id);
        }
        return new Placement(find(connection, id).orElseThrow(), isNew);
    }

    /** Does nothing to an order that is rejected or already cancelled. */
    void cancel(Connection connection, UUID id) throws SQLException {
        if (Sql.update(
                connection,
                "UPDATE orders SET status = 'CANCELLED' WHERE id = ? AND status IN ('PENDING', 'CONFIRMED')",
                id)) {
            Timeline.add(connection, id, Step.CANCELLED);
            announce(connection, "order.cancelled.v1", id);
        }
    }

    /** An order that was cancelled meanwhile stays so: the warehouse will get that event too, and free the stock. */
    void confirm(Connection connection, UUID id) throws SQLException {
        recordResult(connection, id, Step.RESERVED);
        if (Sql.update(connection, "UPDATE orders SET status = 'CONFIRMED' WHERE id = ? AND status = 'PENDING'", id)) {
            announce(connection, "order.confirmed.v1", id);
        }
    }

    void reject(Connection connection, UUID id, String reason) throws SQLException {
        recordResult(connection, id, Step.REJECTED);
        Sql.update(
                connection,
                "UPDATE orders SET status = 'REJECTED', reason = ? WHERE id = ? AND status = 'PENDING'",
                reason,
                id);
    }

    Optional<Order> find(Connection connection, UUID id) throws SQLException {
        return Sql.query(connection, "SELECT * FROM orders WHERE id = ?", row -> read(connection, row), id).stream()
                .findFirst();
    }

    List<Order> latest(Connection connection) throws SQLException {
        return Sql.query(
                connection, "SELECT * FROM orders ORDER BY placed_at DESC LIMIT 20", row -> read(connection, row));
    }

    private void announce(Connection connection, String type, UUID id) throws SQLException {
        Order order = find(connection, id).orElseThrow();
        OrderData data = new OrderData(id, order.sku(), order.quantity());
        outbox.append(connection, OutboxEvent.ofType(type).about("order", id).data(data));
    }

    /** The answer can overtake this service's own reading of the order's event, and proves that it was published. */
    private static void recordResult(Connection connection, UUID id, Step result) throws SQLException {
        Timeline.add(connection, id, Step.PUBLISHED);
        Timeline.add(connection, id, result);
    }

    private static Order read(Connection connection, ResultSet row) throws SQLException {
        UUID id = row.getObject("id", UUID.class);
        return new Order(
                id,
                row.getString("sku"),
                row.getInt("quantity"),
                Order.Status.valueOf(row.getString("status")),
                row.getString("reason"),
                Timeline.of(connection, id));
    }
}

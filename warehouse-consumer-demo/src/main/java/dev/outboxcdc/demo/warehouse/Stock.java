package dev.outboxcdc.demo.warehouse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.OptionalInt;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Moves stock and answers the order, both on the inbox's connection. Nothing here looks for duplicates, or for a
 * cancellation that has overtaken its order: the inbox applies each event once, in version order.
 */
final class Stock {
    /** What the warehouse reads of the order service's events. */
    record OrderData(UUID orderId, String sku, int quantity) {}

    /** The payload of {@code stock.reserved.v1}, {@code stock.rejected.v1} and {@code stock.released.v1}. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record StockData(
            UUID orderId,
            String sku,
            int quantity,
            @Nullable String reason) {}

    private static final String RESERVE = """
            WITH wanted (order_id, sku, quantity) AS (VALUES (?, ?, ?)),
            taken AS (
              UPDATE stock SET available = available - quantity FROM wanted
              WHERE stock.sku = wanted.sku AND available >= quantity
              RETURNING wanted.*)
            INSERT INTO reservations SELECT * FROM taken""";
    private static final String RELEASE = """
            WITH freed AS (DELETE FROM reservations WHERE order_id = ? RETURNING sku, quantity)
            UPDATE stock SET available = available + quantity FROM freed WHERE stock.sku = freed.sku""";

    private final Outbox outbox;

    Stock(Outbox outbox) {
        this.outbox = outbox;
    }

    /** Too little stock is an answer, not a failure: an exception would have the event retried. */
    void reserve(Connection connection, OrderData order) throws SQLException {
        try (PreparedStatement reserve = connection.prepareStatement(RESERVE)) {
            reserve.setObject(1, order.orderId());
            reserve.setString(2, order.sku());
            reserve.setInt(3, order.quantity());
            if (reserve.executeUpdate() == 1) {
                answer(connection, "stock.reserved.v1", order, null);
            } else {
                String reason = available(connection, order.sku()).isPresent() ? "Not enough stock" : "Unknown sku";
                answer(connection, "stock.rejected.v1", order, reason);
            }
        }
    }

    /** A rejected order has reserved nothing, and so frees nothing. */
    void release(Connection connection, OrderData order) throws SQLException {
        try (PreparedStatement release = connection.prepareStatement(RELEASE)) {
            release.setObject(1, order.orderId());
            if (release.executeUpdate() == 1) {
                answer(connection, "stock.released.v1", order, null);
            }
        }
    }

    OptionalInt available(Connection connection, String sku) throws SQLException {
        try (PreparedStatement select = connection.prepareStatement("SELECT available FROM stock WHERE sku = ?")) {
            select.setString(1, sku);
            try (ResultSet row = select.executeQuery()) {
                return row.next() ? OptionalInt.of(row.getInt("available")) : OptionalInt.empty();
            }
        }
    }

    private void answer(Connection connection, String type, OrderData order, @Nullable String reason)
            throws SQLException {
        StockData data = new StockData(order.orderId(), order.sku(), order.quantity(), reason);
        outbox.append(
                connection,
                OutboxEvent.ofType(type).about("reservation", order.orderId()).data(data));
    }
}

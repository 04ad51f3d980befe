package dev.outboxcdc.demo.orders;

import dev.outboxcdc.demo.orders.Orders.OrderData;
import dev.outboxcdc.demo.orders.Timeline.Step;
import dev.outboxcdc.inbox.InboxEvent;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;

/** The handlers that follow an order: first onto Kafka, and then through the warehouse. */
record OrderProgress(Orders orders) {
    /** What this service reads of the warehouse's events. */
    record Answer(UUID orderId) {}

    record Rejection(UUID orderId, String reason) {}

    void published(InboxEvent<OrderData> event, Connection connection) throws SQLException {
        Timeline.add(connection, event.data().orderId(), Step.PUBLISHED);
    }

    void reserved(InboxEvent<Answer> event, Connection connection) throws SQLException {
        orders.confirm(connection, event.data().orderId());
    }

    void rejected(InboxEvent<Rejection> event, Connection connection) throws SQLException {
        orders.reject(connection, event.data().orderId(), event.data().reason());
    }

    void released(InboxEvent<Answer> event, Connection connection) throws SQLException {
        Timeline.add(connection, event.data().orderId(), Step.RELEASED);
    }
}

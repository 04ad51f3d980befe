package com.example.shop;

import dev.outboxcdc.inbox.InboxEvent;
import dev.outboxcdc.spring.InboxConsumer;
import dev.outboxcdc.spring.InboxHandler;
import org.springframework.jdbc.core.JdbcTemplate;

@InboxConsumer(name = "warehouse", topics = "${shop.order-topic}")
class Warehouse {
    private final Reservations reservations;
    private final JdbcTemplate jdbc;

    Warehouse(Reservations reservations, JdbcTemplate jdbc) {
        this.reservations = reservations;
        this.jdbc = jdbc;
    }

    @InboxHandler("order.placed.v1")
    void reserve(InboxEvent<OrderPlaced> event) {
        OrderPlaced order = event.data();
        reservations.save(new Reservation(order.orderId(), event.time()));
        jdbc.update("UPDATE stock SET available = available - ? WHERE item = ?", order.quantity(), order.item());
    }
}

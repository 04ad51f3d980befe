package com.example.shop;

import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.spring.OutboxTemplate;
import java.util.UUID;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class OrderService {
    private final Orders orders;
    private final OutboxTemplate outbox;

    OrderService(Orders orders, OutboxTemplate outbox) {
        this.orders = orders;
        this.outbox = outbox;
    }

    @Transactional
    public UUID place(String item, int quantity) {
        Order order = new Order(item, quantity);
        orders.save(order);
        outbox.append(OutboxEvent.ofType("order.placed.v1")
                .about("order", order.id)
                .data(new OrderPlaced(order.id, item, quantity)));
        return order.id;
    }
}

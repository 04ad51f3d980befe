package com.example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

@Entity(name = "orders")
class Order {
    @Id
    UUID id;

    String item;
    int quantity;

    protected Order() {}

    Order(String item, int quantity) {
        this.id = UUID.randomUUID();
        this.item = item;
        this.quantity = quantity;
    }
}

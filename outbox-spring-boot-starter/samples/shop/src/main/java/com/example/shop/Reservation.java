package com.example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.UUID;

@Entity
class Reservation {
    @Id
    UUID orderId;

    Instant reservedAt;

    protected Reservation() {}

    Reservation(UUID orderId, Instant reservedAt) {
        this.orderId = orderId;
        this.reservedAt = reservedAt;
    }
}

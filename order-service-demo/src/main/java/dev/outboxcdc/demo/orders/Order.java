package dev.outboxcdc.demo.orders;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An order as the API shows it. The reason is the warehouse's, for a rejection. */
record Order(
        UUID id,
        String sku,
        int quantity,
        Status status,
        @Nullable String reason,
        List<Timeline.Entry> timeline) {

    enum Status {
        PENDING,
        CONFIRMED,
        REJECTED,
        CANCELLED
    }
}

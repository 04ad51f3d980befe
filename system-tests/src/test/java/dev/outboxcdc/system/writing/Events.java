package dev.outboxcdc.system.writing;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.testkit.TestDatabase;
import java.util.List;
import java.util.stream.LongStream;

/** What the writing tests append, and how they read it back. */
final class Events {

    static final Outbox OUTBOX = Outbox.forSource("/orders");

    private Events() {}

    static OutboxEvent order(Object id) {
        return OutboxEvent.ofType("order.changed.v1").about("order", id);
    }

    /** Plain SQL that appends to one order, as often as a series has rows. */
    static String insertMany(String order, int count) {
        return "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type)"
                + " SELECT '/orders', 'order', '%s', 't' FROM generate_series(1, %d)".formatted(order, count);
    }

    static List<Long> versions(TestDatabase database, String order) {
        return database.list(
                Long.class,
                "SELECT aggregate_version FROM outbox.events WHERE aggregate_id = ? ORDER BY position",
                order);
    }

    static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}

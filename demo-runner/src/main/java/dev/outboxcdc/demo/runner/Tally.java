package dev.outboxcdc.demo.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Compares what the two databases and the two topics hold. It takes nothing from the story but where that began. */
record Tally(Pipeline pipeline, long initialStock, UUID rolledBackOrder) {
    private static final Duration SETTLING_TIME = Duration.ofSeconds(10);

    /** A figure, and the one from an independent source that it must equal. */
    private record Line(String what, long found, long expected, String source) {
        boolean isRight() {
            return found == expected;
        }
    }

    /** Waits until the topic has each event of the outbox, in order and with identical repeats, and nothing else. */
    static DeliveryCheck.Report delivery(Pipeline pipeline, TestDatabase outbox, String topic) {
        return DeliveryCheck.of(outbox, pipeline.kafka).topicTemplate(topic).await();
    }

    /** Prints the tally and returns whether it is right. Orders that a visitor has in flight get time to settle. */
    boolean check() throws IOException, InterruptedException {
        Narrator.chapter("The tally, from the tables and the topics");
        Instant deadline = Instant.now().plus(SETTLING_TIME);
        List<Line> lines = read();
        while (!lines.stream().allMatch(Line::isRight) && Instant.now().isBefore(deadline)) {
            lines = read();
        }
        Narrator.say(
                "Orders: %s.",
                String.join(
                        ", ",
                        pipeline.ordersDatabase.list(
                                String.class,
                                "SELECT count(*) || ' ' || status FROM orders GROUP BY status ORDER BY count(*) DESC, status")));
        for (Line line : lines) {
            Narrator.say(
                    "%-5s %-36s %4d %s %4d  %s",
                    line.isRight() ? "ok" : "WRONG",
                    line.what(),
                    line.found(),
                    line.isRight() ? " =" : "!=",
                    line.expected(),
                    line.source());
        }
        return lines.stream().allMatch(Line::isRight);
    }

    private List<Line> read() throws IOException, InterruptedException {
        long repeats = delivery(pipeline, pipeline.ordersDatabase, Pipeline.ORDER_TOPIC)
                .duplicates();
        delivery(pipeline, pipeline.warehouseDatabase, Pipeline.RESERVATION_TOPIC);
        long sold = orders("SELECT sum(quantity) FROM orders WHERE status = 'CONFIRMED' AND sku = ?", Story.SKU);
        return List.of(
                new Line(
                        "distinct events on the order topic",
                        distinctEvents(Pipeline.ORDER_TOPIC),
                        orders("SELECT count(*) FROM outbox.events"),
                        "rows in the orders' outbox"),
                new Line(
                        "distinct answers on their topic",
                        distinctEvents(Pipeline.RESERVATION_TOPIC),
                        warehouse("SELECT count(*) FROM outbox.events"),
                        "rows in the warehouse's outbox"),
                new Line(
                        "duplicates skipped by the warehouse",
                        pipeline.warehouse.counter(Story.DUPLICATES),
                        repeats,
                        "repeats on the order topic"),
                new Line("events of the rolled-back order", rolledBackRecords(), 0, "since it never committed"),
                new Line(
                        "orders reserved or rejected",
                        warehouse("SELECT count(*) FROM outbox.events WHERE type <> 'stock.released.v1'"),
                        orders("SELECT count(*) FROM orders"),
                        "orders placed"),
                new Line(
                        "reservations",
                        warehouse("SELECT count(*) FROM reservations"),
                        orders("SELECT count(*) FROM orders WHERE status = 'CONFIRMED'"),
                        "orders confirmed"),
                new Line(
                        "mails sent",
                        orders("SELECT count(*) FROM sent_mail"),
                        orders("SELECT count(*) FROM outbox.events WHERE type = 'order.confirmed.v1'"),
                        "orders that were ever confirmed"),
                new Line(
                        "gadgets in stock",
                        warehouse("SELECT sum(available) FROM stock WHERE sku = ?", Story.SKU),
                        initialStock - sold,
                        "%d at the start, less %d sold".formatted(initialStock, sold)));
    }

    private long distinctEvents(String topic) {
        return pipeline.kafka.records(topic).stream()
                .map(record -> new String(record.headers().lastHeader("ce_id").value(), UTF_8))
                .distinct()
                .count();
    }

    private long rolledBackRecords() {
        return pipeline.kafka.records(Pipeline.ORDER_TOPIC).stream()
                .filter(record -> new String(record.key(), UTF_8).equals(rolledBackOrder.toString()))
                .count();
    }

    private long orders(String query, Object... parameters) {
        return pipeline.ordersDatabase.value(Long.class, query, parameters);
    }

    private long warehouse(String query, Object... parameters) {
        return pipeline.warehouseDatabase.value(Long.class, query, parameters);
    }
}

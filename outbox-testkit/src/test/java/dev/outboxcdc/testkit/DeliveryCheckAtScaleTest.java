package dev.outboxcdc.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("long")
@ExtendWith(OutboxExtension.class)
class DeliveryCheckAtScaleTest {
    private static final int EVENTS = Integer.getInteger("events", 300_000);

    @Test
    void passesManyEventsOfManyAggregates(TestDatabase database, TestTopics topics) {
        database.execute("""
                CREATE SCHEMA outbox;
                CREATE UNLOGGED TABLE outbox.events AS
                SELECT gen_random_uuid() AS id, '/orders' AS source, NULL AS tenant, 'order' AS aggregate_type,
                       (n / 3)::text AS aggregate_id, n % 3 + 1 AS aggregate_version, 'changed' AS type, NULL AS topic,
                       to_json(lpad(n::text, 248)) AS payload, NULL::bytea AS payload_bytes
                FROM generate_series(0, ? - 1) n""", EVENTS);
        String topic = topics.create("order", 6);
        try (var producer = Records.producer(topics.kafka())) {
            database.forEachRow("SELECT id, aggregate_id, aggregate_version, payload FROM outbox.events", row -> {
                var event = new CommittedEvent(
                        row.getObject(1, UUID.class),
                        "/orders",
                        null,
                        "order",
                        row.getString(2),
                        row.getLong(3),
                        "changed",
                        null,
                        row.getBytes(4));
                producer.send(Records.of(topic, event));
            });
        }

        assertThat(DeliveryCheck.of(database, topics).await()).isEqualTo(new DeliveryCheck.Report(EVENTS, EVENTS));
    }
}

package dev.outboxcdc.demo.warehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.outboxcdc.inbox.InboxSchema;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestKafka;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("long")
@ExtendWith(OutboxExtension.class)
class WarehouseTest {
    private static final String TOPIC = "outbox.event.order";

    @Test
    void aCancellationThatOvertakesItsOrderStillFreesTheStock(TestDatabase database, TestKafka kafka) throws Exception {
        UUID cancelled = UUID.randomUUID();
        UUID kept = UUID.randomUUID();
        kafka.createTopic(TOPIC, 1);
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            producer.send(event("order.cancelled.v1", cancelled, 2));
            producer.send(event("order.created.v1", kept, 1));
            producer.send(event("order.created.v1", kept, 1));
            producer.send(event("order.created.v1", cancelled, 1));
        }

        InboxSchema.DEFAULT.migrations().forEach(migration -> database.execute(migration.sql()));
        try (Warehouse warehouse = new Warehouse(settings(database.migrate(), kafka))) {
            warehouse.start();

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(answers(database, cancelled))
                            .containsExactly("stock.reserved.v1", "stock.released.v1"));
            assertThat(answers(database, kept)).containsExactly("stock.reserved.v1");
            assertThat(get(warehouse, "widget").body()).contains("\"available\":49998");
            assertThat(get(warehouse, "%3Cb%3E").statusCode()).isEqualTo(404);
            DeliveryCheck.of(database, kafka)
                    .topicTemplate("outbox.event.reservation")
                    .await();
        }
    }

    private static Config settings(TestDatabase database, TestKafka kafka) {
        return ConfigFactory.parseMap(Map.of(
                        "WAREHOUSE_DATABASE_URL", database.jdbcUrl(),
                        "WAREHOUSE_DATABASE_USER", database.user(),
                        "WAREHOUSE_DATABASE_PASSWORD", database.password(),
                        "WAREHOUSE_KAFKA_BOOTSTRAP_SERVERS", kafka.bootstrapServers(),
                        "WAREHOUSE_HTTP_PORT", 0))
                .withFallback(ConfigFactory.defaultApplication())
                .resolve();
    }

    private static ProducerRecord<String, String> event(String type, UUID order, int version) {
        var record = new ProducerRecord<>(
                TOPIC, order.toString(), "{\"orderId\":\"%s\",\"sku\":\"widget\",\"quantity\":2}".formatted(order));
        Map.of(
                        "ce_specversion",
                        "1.0",
                        "ce_id",
                        order + "/" + version,
                        "ce_source",
                        "/orders",
                        "ce_type",
                        type,
                        "ce_subject",
                        order.toString(),
                        "ce_aggregatetype",
                        "order",
                        "ce_aggregateversion",
                        Integer.toString(version),
                        "content-type",
                        "application/json")
                .forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        return record;
    }

    private static List<String> answers(TestDatabase database, UUID order) {
        return database.list(
                String.class,
                "SELECT type FROM outbox.events WHERE aggregate_id = ? ORDER BY position",
                order.toString());
    }

    private static HttpResponse<String> get(Warehouse warehouse, String sku) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + warehouse.port() + "/stock/" + sku);
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }
}

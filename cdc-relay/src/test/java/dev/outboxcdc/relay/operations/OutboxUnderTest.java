package dev.outboxcdc.relay.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayFixture;
import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A fresh outbox with its operations, and the steps that their tests share. */
@ExtendWith(OutboxExtension.class)
abstract class OutboxUnderTest {

    static final Intervention WHY = new Intervention("on-call", "a test");

    TestDatabase database;
    TestTopics topics;
    RelayFixture outbox;
    Operations operations;

    @BeforeEach
    void migrate(TestDatabase freshDatabase, TestTopics freshTopics) {
        database = freshDatabase.migrate();
        topics = freshTopics;
        outbox = new RelayFixture(database, topics);
        operations = Operations.open(outbox.config(RelayMode.WAL).build());
    }

    @AfterEach
    void stop() {
        operations.close();
        outbox.close();
    }

    /** Settings under which a parked event is tried again soon. */
    RelayConfig.Builder eager(RelayMode mode) {
        return outbox.config(mode).retry(Duration.ofMillis(200), Duration.ofSeconds(1), 1_000, Duration.ofHours(1));
    }

    /** Settings under which only an operator has a parked event tried again. */
    RelayConfig.Builder oneAttempt(RelayMode mode) {
        return outbox.config(mode).retry(Duration.ofSeconds(1), Duration.ofSeconds(1), 1, Duration.ofHours(1));
    }

    UUID write(String aggregateType, String aggregateId, int payloadBytes) {
        return database.value(UUID.class, """
                INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload)
                VALUES ('/orders', ?, ?, 'order.changed.v1', to_json(repeat('s', ? - 2))) RETURNING id""", aggregateType, aggregateId, payloadBytes);
    }

    UUID write(String orderId) {
        return write("order", orderId, 10);
    }

    /** Makes the orders' topic, with one partition and a limit that {@link #writeOversized} is past. */
    void createSmallTopic() {
        topics.create("order", 1, Map.of("max.message.bytes", "5000"));
    }

    UUID writeOversized(String orderId) {
        return write("order", orderId, 20_000);
    }

    /** Runs a relay until all that is written is delivered or parked. */
    void relayOnce() {
        Relay relay = outbox.lead(oneAttempt(RelayMode.POLL));
        outbox.awaitCheckpoint();
        relay.close();
    }

    List<ParkedEvent> parked() {
        return operations.parked(ParkedSelection.all(), 0, 100);
    }

    void awaitParked(long events) {
        RelayFixture.await()
                .untilAsserted(
                        () -> assertThat(operations.status().parkedEvents()).isEqualTo(events));
    }

    /** The ids on a topic, partition by partition, repeats included. */
    List<UUID> idsOn(String topicSuffix) {
        return topics.records(topicSuffix).stream()
                .map(record -> UUID.fromString(header(record, "ce_id")))
                .toList();
    }

    void setOnTopic(String topicSuffix, String name, String value) throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, topics.name(topicSuffix));
        Admin admin = topics.kafka().admin();
        admin.incrementalAlterConfigs(Map.of(
                        topic, List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET))))
                .all()
                .get();
        RelayFixture.await()
                .until(() -> admin.describeConfigs(List.of(topic))
                        .all()
                        .get()
                        .get(topic)
                        .get(name)
                        .value()
                        .equals(value));
    }

    /** Makes it look as if the checkpoints so far had been stored so much earlier. */
    void ageCheckpoints(String interval) {
        database.execute("UPDATE outbox.checkpoints SET stored_at = stored_at - ?::interval", interval);
    }

    long rows() {
        return database.value(Long.class, "SELECT count(*) FROM outbox.events");
    }

    static String header(ConsumerRecord<byte[], byte[]> record, String name) {
        return new String(record.headers().lastHeader(name).value(), UTF_8);
    }
}

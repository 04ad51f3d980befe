package dev.outboxcdc.system.adopt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outboxcdc.adopt.Adoption;
import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.schema.OutboxSchema;
import dev.outboxcdc.system.connect.EventRouter;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds adoption against the real Outbox Event Router, on Kafka Connect. */
@Tag("long")
@ExtendWith(OutboxExtension.class)
class EventRouterTest {

    private static final ConditionFactory PATIENTLY = await().atMost(Duration.ofMinutes(2));
    private static final String TABLE = "public.outboxevent";

    private final TestDatabase database;
    private final TestTopics topics;
    private final String topic;

    EventRouterTest(TestDatabase database, TestTopics topics) {
        this.database = database;
        this.topics = topics;
        this.topic = topics.create("Order", 3);
        database.execute(RouterLayoutTest.TABLE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jsonb", "json", "text", "bytea"})
    void sameRowsGiveTheSameTopicPartitionKeyIdAndValue(String payloadType) throws Exception {
        List<String> payloads = new ArrayList<>(List.of(
                "{\"b\":1,  \"a\":[0.10000000000000000001, 123456789012345678901234567890], \"b\":2}",
                "\"Zoë 😀\"",
                "[]",
                "null"));
        EventRouter.Builder settings = router();
        if (payloadType.equals("bytea")) {
            payloads.add("\\x00ff80");
            settings.connector("value.converter", "io.debezium.converters.BinaryDataConverter");
        } else if (payloadType.equals("text")) {
            payloads.add("<not-json/>");
        }
        database.execute("ALTER TABLE outboxevent DROP payload, ADD payload " + payloadType);
        adopt();

        try (EventRouter router = settings.build()) {
            start(router);
            for (int i = 0; i < payloads.size(); i++) {
                database.execute(
                        "INSERT INTO outboxevent VALUES (gen_random_uuid(), 'Order', ?, 'Created', ?::" + payloadType
                                + "); DELETE FROM outboxevent",
                        "clé " + i,
                        payloads.get(i));
            }
            try (Relay relay = startRelay()) {
                PATIENTLY.until(() -> records().size() >= 2 * payloads.size());
            }
        }

        Map<Boolean, List<String>> byRelay = records().stream()
                .collect(Collectors.partitioningBy(
                        EventRouterTest::isFromRelay,
                        Collectors.mapping(EventRouterTest::whatOldConsumersSee, Collectors.toList())));
        assertThat(byRelay.get(true)).hasSameSizeAs(payloads).containsExactlyInAnyOrderElementsOf(byRelay.get(false));
    }

    /** Follows the steps in docs/adopting.md. */
    @Test
    void cutOverAndRollbackUnderLoadLoseAndReorderNothing() throws Exception {
        try (EventRouter router = router().build()) {
            start(router);
            try (OldWriters writers = new OldWriters(database)) {
                awaitFlow(writers);

                adopt();
                String adoptedAt = database.value(String.class, "SELECT pg_current_wal_lsn()");
                PATIENTLY.until(() -> routerSlotHas("confirmed_flush_lsn >= '" + adoptedAt + "'"));
                try (Relay relay = startRelay()) {
                    router.stop();
                    awaitFlow(writers);

                    router.start();
                }
                try (Connection connection = database.connect()) {
                    Adoption.remove(connection, OutboxSchema.DEFAULT, TABLE);
                }
                awaitFlow(writers);

                Map<String, List<String>> committed = writers.stop();
                PATIENTLY.untilAsserted(() -> assertThat(firstDeliveries()).isEqualTo(committed));
            }
        }
    }

    /** Waits until events that are written from now on have arrived, whoever sends them. */
    private void awaitFlow(OldWriters writers) {
        long target = writers.committedCount() + 500;
        PATIENTLY.until(
                () -> firstDeliveries().values().stream().mapToLong(List::size).sum() >= target);
    }

    /** Each key's ids, as a consumer that drops repeats by the id header gets them. */
    private Map<String, List<String>> firstDeliveries() {
        Set<String> seen = new HashSet<>();
        Map<String, List<String>> idsByKey = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : records()) {
            if (seen.add(id(record))) {
                idsByKey.computeIfAbsent(new String(record.key(), UTF_8), key -> new ArrayList<>())
                        .add(id(record));
            }
        }
        return idsByKey;
    }

    private EventRouter.Builder router() {
        return EventRouter.builder(database, TABLE, topics.bootstrapServers())
                .worker("offset.flush.interval.ms", "500")
                .connector("transforms.outbox.route.topic.replacement", topics.name("${routedByValue}"));
    }

    private void start(EventRouter router) throws IOException {
        router.start();
        PATIENTLY.until(
                () -> router.process().isAlive() && routerSlotHas("active AND confirmed_flush_lsn IS NOT NULL"));
    }

    private boolean routerSlotHas(String condition) {
        return database.value(
                Boolean.class,
                "SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND " + condition + ")",
                EventRouter.slotName(database));
    }

    private void adopt() throws SQLException {
        try (Connection connection = database.migrate().connect()) {
            Adoption.builder(TABLE, "/orders")
                    .topicTemplate(topics.template())
                    .build()
                    .install(connection);
        }
    }

    private Relay startRelay() {
        Relay relay = Relay.create(RelayConfig.builder()
                .databaseUrl(database.jdbcUrl())
                .credentials(database.user(), database.password())
                .bootstrapServers(topics.bootstrapServers())
                .build());
        relay.start();
        return relay;
    }

    private List<ConsumerRecord<byte[], byte[]>> records() {
        return topics.kafka().records(topic);
    }

    private static boolean isFromRelay(ConsumerRecord<byte[], byte[]> record) {
        return record.headers().lastHeader("ce_id") != null;
    }

    private static String id(ConsumerRecord<byte[], byte[]> record) {
        return new String(record.headers().lastHeader("id").value(), UTF_8);
    }

    private static String whatOldConsumersSee(ConsumerRecord<byte[], byte[]> record) {
        HexFormat hex = HexFormat.of();
        return "%s-%d key %s id %s value %s"
                .formatted(
                        record.topic(),
                        record.partition(),
                        hex.formatHex(record.key()),
                        id(record),
                        hex.formatHex(record.value()));
    }
}

package dev.outboxcdc.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import io.cloudevents.CloudEvent;
import io.cloudevents.kafka.CloudEventDeserializer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an event looks like on Kafka, as the CloudEvents SDK reads it. */
@ExtendWith(OutboxExtension.class)
class RecordsTest {

    private static final String INSERT = "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, %s)"
            + " VALUES ('/orders', 'order', '1', 'order.changed.v1', %s)";

    private final TestDatabase database;
    private final TestTopics topics;

    @AutoClose
    private final RelayFixture outbox;

    RecordsTest(TestDatabase database, TestTopics topics) {
        this.database = database.migrate();
        this.topics = topics;
        this.outbox = new RelayFixture(database, topics);
    }

    @ParameterizedTest
    @EnumSource
    void theValueIsWhatWasWrittenAndNeverATombstone(RelayMode mode) {
        List<String> documents = List.of(
                "[]",
                "null",
                "123456789012345678901234567890",
                "0.10000000000000000001",
                "{\"a\":1,\"a\":2}",
                "\"🧾\"",
                "\"\\u0000\"",
                "\"bare\"",
                " {\r\n\t\"b\" : 1E2 } ");
        byte[] everyByte = new byte[256];
        IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);
        outbox.lead(mode);

        List<byte[]> expected = new ArrayList<>();
        for (String document : documents) {
            database.execute(INSERT.formatted("payload", "?::json"), document);
            expected.add(document.getBytes(UTF_8));
        }
        for (byte[] bytes : List.of(everyByte, new byte[0])) {
            database.execute(INSERT.formatted("payload_bytes", "?"), (Object) bytes);
            expected.add(bytes);
        }
        database.execute(INSERT.formatted("payload", "null"));
        expected.add(new byte[0]);

        outbox.check().await();
        assertThat(topics.records("order")).extracting(ConsumerRecord::value).containsExactlyElementsOf(expected);
    }

    @ParameterizedTest
    @EnumSource
    void timesAreRfc3339WithSecondsAndAnOldOneDoesNotAgeTheRecord(RelayMode mode) {
        List<String> times = List.of(
                "2024-05-06T07:08:00Z",
                "2024-05-06T07:08:09.5Z",
                "1969-12-31T23:59:59.000001Z",
                "0001-01-01T00:00:00Z",
                "9999-12-31T23:59:59.999999Z");
        topics.create("order", 1, Map.of("retention.ms", "86400000", "message.timestamp.before.max.ms", "3600000"));
        long started = System.currentTimeMillis();
        outbox.lead(mode);

        times.forEach(time -> database.execute(INSERT.formatted("time", "?::timestamptz"), time));

        outbox.check().await();
        List<ConsumerRecord<byte[], byte[]>> records = topics.records("order");
        assertThat(records).extracting(record -> headers(record).get("ce_time")).isEqualTo(times);
        assertThat(records)
                .extracting(record -> read(record).getTime())
                .isEqualTo(times.stream().map(OffsetDateTime::parse).toList());
        assertThat(records).allMatch(record -> record.timestamp() >= started);
    }

    @Test
    void streamedRefilledAndPolledRecordsAreIdenticalWhateverTheSettingsOfTheSession() {
        assertThat(ZoneId.systemDefault().getRules().getOffset(Instant.now()).getTotalSeconds())
                .isNotZero();
        database.execute("""
                ALTER DATABASE %1$s SET TimeZone = 'America/St_Johns'; ALTER DATABASE %1$s SET DateStyle = 'German';
                ALTER DATABASE %1$s SET bytea_output = 'escape'; ALTER DATABASE %1$s SET search_path = ''""".formatted(database.name()));
        try (Relay streaming = outbox.lead(RelayMode.WAL)) {
            database.execute(
                    INSERT.formatted(
                            "tenant, time, topic, content_type, data_schema, payload_bytes, extensions, adopted_id",
                            "'Zürich', '2024-07-01 12:00:00.12+02', ?, 'application/avro', 'urn:order:1', '\\x005cff', ?::jsonb, '7'"),
                    topics.name("own"),
                    "{\"traceparent\": \"00-ab-01\", \"rank\": -3, \"urgent\": true, \"note\": \"\\\"é\\\" \\\\\"}");
            database.execute(INSERT.formatted("payload, extensions", "to_json(repeat(md5('é') || 'é', 9000)), '{}'"));
            outbox.check().await();
        }
        for (RelayMode fromTheTable : List.of(RelayMode.WAL, RelayMode.POLL)) {
            database.execute("DELETE FROM outbox.checkpoints");
            try (Relay again = outbox.lead(fromTheTable)) {
                outbox.awaitCheckpoint();
            }
        }

        // The check compares each repeat with the first delivery.
        assertThat(outbox.check().await().records()).isEqualTo(6);
        ConsumerRecord<byte[], byte[]> full = topics.records("own").get(0);
        assertThat(headers(full))
                .containsAllEntriesOf(Map.of(
                        "ce_tenant",
                        "Zürich",
                        "ce_time",
                        "2024-07-01T10:00:00.12Z",
                        "content-type",
                        "application/avro",
                        "ce_dataschema",
                        "urn:order:1",
                        "id",
                        "7",
                        "ce_traceparent",
                        "00-ab-01",
                        "ce_rank",
                        "-3",
                        "ce_urgent",
                        "true",
                        "ce_note",
                        "\"é\" \\"));
        assertThat(read(full).getExtension("note")).isEqualTo("\"é\" \\");
        assertThat(headers(topics.records("order").get(0)))
                .containsEntry("content-type", "application/json")
                .containsOnlyKeys(
                        "ce_specversion",
                        "ce_id",
                        "ce_source",
                        "ce_type",
                        "ce_time",
                        "ce_subject",
                        "ce_aggregatetype",
                        "ce_aggregateversion",
                        "content-type");
    }

    @ParameterizedTest
    @EnumSource
    void theLargestEventsArriveWhole(RelayMode mode) {
        byte[] noise = new byte[8 << 20];
        new Random(1).nextBytes(noise);
        topics.create("order", 1, Map.of("max.message.bytes", "9000000"));
        outbox.lead(mode);

        database.execute(INSERT.formatted("payload_bytes", "?"), (Object) noise);
        database.execute(INSERT.formatted("payload", "to_json(repeat('x', ?))"), noise.length - 2);
        outbox.write(7);

        assertThat(outbox.check().await().events()).isEqualTo(9);
    }

    private static Map<String, String> headers(ConsumerRecord<byte[], byte[]> record) {
        return Stream.of(record.headers().toArray())
                .collect(Collectors.toMap(header -> header.key(), header -> new String(header.value(), UTF_8)));
    }

    private static CloudEvent read(ConsumerRecord<byte[], byte[]> record) {
        try (CloudEventDeserializer sdk = new CloudEventDeserializer()) {
            return sdk.deserialize(record.topic(), record.headers(), record.value());
        }
    }
}

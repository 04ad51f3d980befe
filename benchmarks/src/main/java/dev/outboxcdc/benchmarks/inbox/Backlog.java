package dev.outboxcdc.benchmarks.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.testkit.TestKafka;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic that is full of 250-byte events, as the relay publishes them. */
record Backlog(String servers, String topic, int partitions, int events) {
    static final String TYPE = "order.changed.v1";

    /**
     * Aggregates take turns, so that a batch holds as many of them as it can.
     *
     * @param firstVersionLast sends each aggregate's version 1 at the very end, so that all else must wait for it
     */
    static Backlog publish(TestKafka kafka, int partitions, int aggregates, int versions, boolean firstVersionLast) {
        var backlog =
                new Backlog(kafka.bootstrapServers(), "orders-" + UUID.randomUUID(), partitions, aggregates * versions);
        kafka.createTopic(backlog.topic, partitions);
        Map<String, Object> settings = Map.of("bootstrap.servers", backlog.servers);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            IntStream.range(0, versions)
                    .map(round -> (firstVersionLast ? (round + 1) % versions : round) + 1)
                    .forEach(version ->
                            IntStream.range(0, aggregates).forEach(order -> backlog.send(producer, order, version)));
        }
        return backlog;
    }

    /** A record that is lost makes the run fail its count. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(KafkaProducer<String, String> producer, int order, int version) {
        String payload = "{\"order\":" + order + ",\"version\":" + version + ",\"note\":\"" + "x".repeat(210) + "\"}";
        var record = new ProducerRecord<>(topic, Integer.toString(order), payload);
        Map.of(
                        "ce_specversion",
                        "1.0",
                        "ce_id",
                        new UUID(System.nanoTime(), ((long) order << 32) | version).toString(),
                        "ce_source",
                        "/orders",
                        "ce_type",
                        TYPE,
                        "ce_time",
                        Instant.now().toString(),
                        "ce_subject",
                        record.key(),
                        "ce_aggregatetype",
                        "order",
                        "ce_aggregateversion",
                        Integer.toString(version),
                        "content-type",
                        "application/json")
                .forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        producer.send(record);
    }
}

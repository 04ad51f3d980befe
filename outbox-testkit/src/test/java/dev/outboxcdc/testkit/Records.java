package dev.outboxcdc.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Plays the relay's part, rightly or wrongly. */
final class Records {
    private Records() {}

    static KafkaProducer<byte[], byte[]> producer(TestKafka kafka) {
        return new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        kafka.bootstrapServers(),
                        "batch.size",
                        262_144,
                        "max.in.flight.requests.per.connection",
                        1),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    static ProducerRecord<byte[], byte[]> of(String topic, CommittedEvent event) {
        var record = new ProducerRecord<>(topic, event.aggregateId().getBytes(UTF_8), event.value());
        with(record, "ce_specversion", "1.0");
        with(record, "ce_id", event.id().toString());
        with(record, "ce_source", event.source());
        with(record, "ce_type", event.type());
        with(record, "ce_time", "2027-01-01T00:00:00Z");
        with(record, "ce_subject", event.aggregateId());
        with(record, "ce_aggregatetype", event.aggregateType());
        with(record, "ce_aggregateversion", Long.toString(event.version()));
        return event.tenant() == null ? record : with(record, "ce_tenant", event.tenant());
    }

    static ProducerRecord<byte[], byte[]> with(ProducerRecord<byte[], byte[]> record, String header, String value) {
        record.headers().remove(header).add(header, value.getBytes(UTF_8));
        return record;
    }
}

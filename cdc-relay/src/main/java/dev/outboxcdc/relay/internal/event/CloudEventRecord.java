package dev.outboxcdc.relay.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** An event's form on Kafka: CloudEvents 1.0 in binary mode. */
public final class CloudEventRecord {

    private static final Header SPEC_VERSION = header("ce_specversion", "1.0");
    private static final JsonFactory JSON = new JsonFactory();

    private CloudEventRecord() {}

    /**
     * Leaves the record's timestamp to the producer. Kafka expires records by it, so an old event's own time could have
     * it deleted on arrival.
     */
    public static ProducerRecord<byte[], byte[]> of(Event event, String topic) {
        byte[] key = event.aggregateId().getBytes(UTF_8);
        List<Header> headers = new ArrayList<>();
        headers.add(SPEC_VERSION);
        headers.add(header("ce_id", event.id()));
        headers.add(header("ce_source", event.source()));
        headers.add(header("ce_type", event.type()));
        headers.add(header("ce_time", event.time()));
        headers.add(new RecordHeader("ce_subject", key));
        headers.add(header("ce_aggregatetype", event.aggregateType()));
        headers.add(header("ce_aggregateversion", event.version()));
        headers.add(header("content-type", event.contentType()));
        addIfSet(headers, "ce_tenant", event.tenant());
        addIfSet(headers, "ce_dataschema", event.dataSchema());
        // What consumers of Debezium's Outbox Event Router dedupe on.
        addIfSet(headers, "id", event.adoptedId());
        if (event.extensions() != null) {
            addExtensions(headers, event.extensions());
        }
        return new ProducerRecord<>(topic, null, null, key, event.value(), headers);
    }

    private static void addExtensions(List<Header> headers, String extensions) {
        try (JsonParser parser = JSON.createParser(extensions)) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String name = parser.currentName();
                parser.nextToken();
                headers.add(header("ce_" + name, parser.getText()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void addIfSet(List<Header> headers, String name, @Nullable String value) {
        if (value != null) {
            headers.add(header(name, value));
        }
    }

    private static Header header(String name, String value) {
        return new RecordHeader(name, value.getBytes(UTF_8));
    }
}

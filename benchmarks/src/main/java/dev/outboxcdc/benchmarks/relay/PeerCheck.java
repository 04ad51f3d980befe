package dev.outboxcdc.benchmarks.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.testkit.TestTopics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** The delivery check for peers, whose records are no CloudEvents: they carry only an {@code id} header. */
final class PeerCheck {

    private PeerCheck() {}

    static void requireAll(Backlog backlog, TestTopics topics, boolean inOrder) {
        Map<String, Long> versions = new HashMap<>();
        for (String row :
                backlog.database().list(String.class, "SELECT id || ' ' || aggregate_version FROM outbox.events")) {
            versions.put(row.substring(0, row.indexOf(' ')), Long.valueOf(row.substring(row.indexOf(' ') + 1)));
        }
        Map<String, Long> latestByKey = new HashMap<>();
        try (KafkaConsumer<byte[], byte[]> consumer = RunTopics.reader(topics, backlog.load())) {
            while (!versions.isEmpty()) {
                var records = consumer.poll(Duration.ofSeconds(30));
                if (records.isEmpty()) {
                    throw new AssertionError(versions.size() + " events are missing");
                }
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    Long version = versions.remove(
                            new String(record.headers().lastHeader("id").value(), UTF_8));
                    if (inOrder
                            && version != null
                            && !version.equals(latestByKey.merge(new String(record.key(), UTF_8), 1L, Long::sum))) {
                        throw new AssertionError("Out of order at " + record.partition() + "/" + record.offset());
                    }
                }
            }
        }
    }
}

package dev.outboxcdc.benchmarks.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The usual idempotent consumer, at its best: a thread and a connection per partition, and Kafka offsets committed in
 * the background. Each message's transaction inserts its id and runs the handler. It checks no versions.
 */
final class PerMessageConsumer {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Backlog backlog;
    private final TestDatabase database;
    private final OneWrite handler;
    private volatile boolean done;

    private PerMessageConsumer(Backlog backlog, TestDatabase database) {
        this.backlog = backlog;
        this.database = database;
        this.handler = new OneWrite(database, backlog.events());
    }

    /** Returns events a second. */
    static double drain(Backlog backlog, TestDatabase database)
            throws InterruptedException, SQLException, ExecutionException {
        database.execute("CREATE TABLE seen (id text COLLATE \"C\" PRIMARY KEY, at timestamptz DEFAULT now())");
        var consumer = new PerMessageConsumer(backlog, database);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Boolean>> results = new ArrayList<>();
        try (Connection observer = database.connect()) {
            for (int partition = 0; partition < backlog.partitions(); partition++) {
                var assigned = new TopicPartition(backlog.topic(), partition);
                results.add(threads.submit(() -> consumer.consume(assigned)));
            }
            return consumer.handler.awaitRate(observer);
        } finally {
            consumer.done = true;
            threads.shutdown();
            for (Future<Boolean> result : results) {
                result.get();
            }
        }
    }

    private boolean consume(TopicPartition partition) throws SQLException, IOException {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                backlog.servers(),
                "group.id",
                database.name(),
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest");
        try (var kafka = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
                Connection connection = database.connect();
                PreparedStatement remember =
                        connection.prepareStatement("INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING")) {
            connection.setAutoCommit(false);
            kafka.assign(List.of(partition));
            while (!done) {
                for (ConsumerRecord<byte[], byte[]> record : kafka.poll(Duration.ofMillis(200))) {
                    remember.setString(
                            1, new String(record.headers().lastHeader("ce_id").value(), UTF_8));
                    if (remember.executeUpdate() == 1) {
                        handler.handle(JSON.readValue(record.value(), OneWrite.OrderChanged.class), connection);
                    }
                    connection.commit();
                }
                kafka.commitAsync();
            }
        }
        return true;
    }
}

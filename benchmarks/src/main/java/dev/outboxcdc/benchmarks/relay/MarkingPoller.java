package dev.outboxcdc.benchmarks.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** The classic poller: workers lock unsent rows with SKIP LOCKED, send them, wait for Kafka and mark them. */
public record MarkingPoller(int workers) implements Contender {

    private static final String CLAIM = """
            SELECT position, id, topic, key, payload FROM classic_outbox WHERE published_at IS NULL
            ORDER BY position LIMIT 2000 FOR UPDATE SKIP LOCKED""";
    private static final String MARK = "UPDATE classic_outbox SET published_at = now() WHERE position = ANY (?)";

    @Override
    public String title() {
        return "SKIP LOCKED poller, " + workers + " worker(s)";
    }

    @Override
    public void prepare(Backlog backlog) {
        TestDatabase database = backlog.database();
        database.execute("""
                DROP TABLE IF EXISTS classic_outbox;
                CREATE TABLE classic_outbox AS
                SELECT position, id, aggregate_type AS topic, aggregate_id AS key, payload, NULL::timestamptz AS published_at
                FROM outbox.events ORDER BY position;
                ALTER TABLE classic_outbox ADD PRIMARY KEY (position);
                CREATE INDEX ON classic_outbox (position) WHERE published_at IS NULL""");
        database.execute("VACUUM ANALYZE classic_outbox");
        database.execute("CHECKPOINT");
    }

    @Override
    public Run start(Backlog backlog, TestTopics topics) throws IOException {
        TestDatabase database = backlog.database();
        return ChildProcess.java(
                MarkingPoller.class,
                database.jdbcUrl(),
                database.user(),
                database.password(),
                topics.bootstrapServers(),
                topics.name(""),
                String.valueOf(workers));
    }

    /** Several workers can reorder an aggregate. That is the pattern's own flaw, and is not held against it here. */
    @Override
    public void check(Backlog backlog, TestTopics topics) {
        PeerCheck.requireAll(backlog, topics, workers == 1);
    }

    /** Takes the database's URL, user and password, the brokers, the topics' prefix and the number of workers. */
    public static void main(String[] arguments) {
        Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", arguments[3], "batch.size", 262_144, "linger.ms", 5),
                new StringSerializer(),
                new StringSerializer());
        for (int i = 0; i < Integer.parseInt(arguments[5]); i++) {
            new Thread(() -> {
                        try (Connection connection =
                                DriverManager.getConnection(arguments[0], arguments[1], arguments[2])) {
                            connection.setAutoCommit(false);
                            while (true) {
                                Thread.sleep(publishBatch(connection, producer, arguments[4]) ? 0 : 50);
                            }
                        } catch (SQLException | InterruptedException | ExecutionException e) {
                            throw new IllegalStateException(e);
                        }
                    })
                    .start();
        }
    }

    private static boolean publishBatch(Connection connection, Producer<String, String> producer, String topicPrefix)
            throws SQLException, InterruptedException, ExecutionException {
        Map<Long, Future<?>> sent = new HashMap<>();
        try (PreparedStatement claim = connection.prepareStatement(CLAIM);
                PreparedStatement mark = connection.prepareStatement(MARK);
                ResultSet row = claim.executeQuery()) {
            while (row.next()) {
                var record = new ProducerRecord<>(topicPrefix + row.getString(3), row.getString(4), row.getString(5));
                record.headers().add("id", row.getString(2).getBytes(UTF_8));
                sent.put(row.getLong(1), producer.send(record));
            }
            producer.flush();
            for (Future<?> acknowledgement : sent.values()) {
                acknowledgement.get();
            }
            mark.setObject(1, sent.keySet().toArray(Long[]::new));
            mark.executeUpdate();
        }
        connection.commit();
        return !sent.isEmpty();
    }
}

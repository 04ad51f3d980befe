package dev.outboxcdc.benchmarks.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestKafka;
import dev.outboxcdc.testkit.TestTopics;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Times events from before their insert to a consumer, at 1,000 a second with Poisson arrivals; then the idle CPU. */
final class Latency {

    static final Load NO_BACKLOG = new Load(0, 1, 250, 1);

    private static final int WRITERS = 4;
    private static final double MEAN_GAP_NANOS = WRITERS * 1e6;
    private static final int WARM_UP_EVENTS = 20_000;
    private static final int TIMED_EVENTS = 10_000;
    private static final Duration IDLE = Duration.ofSeconds(10);

    /** The payload is a JSON string that starts with the time of its insert. */
    private static final String INSERT = """
            INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload)
            VALUES ('/orders', 'order0', ?, 'order.created.v1', to_json(rpad(?, 248)))""";

    private Latency() {}

    /** Needs an empty backlog, which it fills. */
    static Map<Measure, Double> measure(Contender contender, Backlog backlog, TestKafka kafka) throws Exception {
        backlog.rewind();
        contender.prepare(backlog);
        ExecutorService writers = Executors.newFixedThreadPool(WRITERS);
        try (TestTopics topics = kafka.newTopics()) {
            RunTopics.create(topics, NO_BACKLOG);
            try (Contender.Run run = contender.start(backlog, topics)) {
                List<Future<?>> writing = new ArrayList<>();
                for (int seed = 0; seed < WRITERS; seed++) {
                    Random random = new Random(seed);
                    writing.add(writers.submit(() -> write(backlog.database(), random)));
                }
                long[] nanos = consume(topics);
                for (Future<?> writer : writing) {
                    writer.get();
                }
                double idleCpu = idleCpuPercent(run);
                contender.check(backlog, topics);
                Arrays.sort(nanos);
                return Map.of(
                        Measure.P50, nanos[nanos.length / 2] / 1e6,
                        Measure.P99, nanos[nanos.length * 99 / 100] / 1e6,
                        Measure.IDLE_CPU, idleCpu);
            }
        } finally {
            writers.shutdownNow();
        }
    }

    private static int write(TestDatabase database, Random random) throws SQLException {
        int events = (WARM_UP_EVENTS + TIMED_EVENTS) / WRITERS;
        try (Connection connection = database.connect();
                PreparedStatement insert = connection.prepareStatement(INSERT)) {
            long dueNanos = System.nanoTime();
            for (int i = 0; i < events; i++) {
                dueNanos += (long) (random.nextExponential() * MEAN_GAP_NANOS);
                LockSupport.parkNanos(dueNanos - System.nanoTime());
                insert.setString(1, String.valueOf(random.nextInt(50_000)));
                insert.setString(2, String.valueOf(System.nanoTime()));
                insert.executeUpdate();
            }
        }
        return events;
    }

    private static long[] consume(TestTopics topics) {
        long[] nanos = new long[TIMED_EVENTS];
        try (KafkaConsumer<byte[], byte[]> consumer = RunTopics.reader(topics, NO_BACKLOG)) {
            for (int index = -WARM_UP_EVENTS; index < TIMED_EVENTS; ) {
                var records = consumer.poll(Duration.ofMinutes(1));
                long now = System.nanoTime();
                if (records.isEmpty()) {
                    throw new AssertionError(TIMED_EVENTS - index + " events are missing");
                }
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    if (index >= 0 && index < TIMED_EVENTS) {
                        nanos[index] = now - Long.parseLong(new String(record.value(), 1, 20, UTF_8).strip());
                    }
                    index++;
                }
            }
        }
        return nanos;
    }

    private static double idleCpuPercent(Contender.Run run) throws InterruptedException {
        Thread.sleep(IDLE.toMillis() / 2); // The compiler finishes its queue.
        double before = Usage.of(run.process()).orElseThrow().cpuSeconds();
        Thread.sleep(IDLE.toMillis());
        return 100 * (Usage.of(run.process()).orElseThrow().cpuSeconds() - before) / IDLE.toSeconds();
    }
}

package dev.outboxcdc.benchmarks.writer;

import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Runs the workloads in turn, round after round, so that a slow spell of the machine hits all of them. */
final class Throughput {

    private static final int CLIENTS = 8;
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 7;
    private static final Duration RUN = Duration.ofMillis(1500);

    private final TestDatabase database;
    private final List<Connection> connections = new ArrayList<>();

    Throughput(TestDatabase database) {
        this.database = database;
    }

    void measure() throws Exception {
        database.execute(Workload.TABLES);
        Map<Workload, List<Double>> rates = new EnumMap<>(Workload.class);
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            for (int client = 0; client < CLIENTS; client++) {
                connections.add(database.connect());
                connections.get(client).setAutoCommit(false);
            }
            for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
                for (Workload workload : Workload.values()) {
                    double rate = eventsPerSecond(workload, clients);
                    if (round >= 0) {
                        rates.computeIfAbsent(workload, key -> new ArrayList<>())
                                .add(rate);
                    }
                }
            }
        } finally {
            clients.shutdown();
            for (Connection connection : connections) {
                connection.close();
            }
        }
        rates.forEach((workload, values) -> print(workload + ", events/s", "%,.0f", values));
        printRatio(rates, Workload.APPEND_ONE, Workload.PLAIN_INSERT);
        printRatio(rates, Workload.APPEND_BATCH, Workload.APPEND_ONE);
    }

    private double eventsPerSecond(Workload workload, ExecutorService clients) throws Exception {
        database.execute("TRUNCATE orders, plain_outbox, outbox.events, outbox.aggregates");
        long start = System.nanoTime();
        List<Callable<Long>> loops = new ArrayList<>();
        for (Connection connection : connections) {
            loops.add(() -> {
                long transactions = 0;
                for (; System.nanoTime() - start < RUN.toNanos(); transactions++) {
                    workload.runTransaction(connection);
                }
                return transactions;
            });
        }
        long events = 0;
        for (Future<Long> transactions : clients.invokeAll(loops)) {
            events += transactions.get() * workload.eventsPerTransaction();
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        long stored = database.value(
                Long.class, "SELECT (SELECT count(*) FROM plain_outbox) + (SELECT count(*) FROM outbox.events)");
        if (stored != events) {
            throw new IllegalStateException(workload + " wrote " + events + " events, but " + stored + " are stored");
        }
        return events / seconds;
    }

    private static void printRatio(Map<Workload, List<Double>> rates, Workload measured, Workload baseline) {
        List<Double> above = rates.getOrDefault(measured, List.of());
        List<Double> below = rates.getOrDefault(baseline, List.of());
        print(
                measured + " / " + baseline,
                "%.2f",
                IntStream.range(0, ROUNDS)
                        .mapToObj(round -> above.get(round) / below.get(round))
                        .toList());
    }

    private static void print(String label, String format, List<Double> values) {
        List<Double> sorted = new ArrayList<>(values);
        Collections.sort(sorted);
        System.out.printf(
                "%-28s median %s (%s to %s)%n",
                label,
                String.format(format, sorted.get(ROUNDS / 2)),
                String.format(format, sorted.get(0)),
                String.format(format, sorted.get(ROUNDS - 1)));
    }
}

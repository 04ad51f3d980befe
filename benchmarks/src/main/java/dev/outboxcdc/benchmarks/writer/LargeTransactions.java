package dev.outboxcdc.benchmarks.writer;

import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Times single transactions of two sizes. Time is linear where both sizes cost the same for each event. */
final class LargeTransactions {

    private static final String SMALL_PAYLOAD = '"' + "x".repeat(248) + '"';

    private final TestDatabase database;

    LargeTransactions(TestDatabase database) {
        this.database = database;
    }

    void measureManyEvents() throws SQLException {
        for (int events : new int[] {10_000, 100_000}) {
            time("1 aggregate, one call", events, events, i -> event(0));
            time("1 aggregate, a call each", events, 1, i -> event(0));
            time("5 in turn, a call each", events, 1, i -> event(i % 5));
            time("1,000 in turn, calls of 100", events, 100, i -> event(i % 1000));
            time("an aggregate each, one call", events, events, LargeTransactions::event);
        }
    }

    void measureMillionsOfEvents() throws SQLException {
        for (int events : new int[] {200_000, 2_000_000}) {
            time("1 aggregate, calls of 10,000", events, 10_000, i -> event(0));
        }
    }

    void measureLargeEvents() throws SQLException {
        Random random = new Random(1);
        byte[] noise = new byte[675_000];
        random.nextBytes(noise);
        String incompressible = '"' + Base64.getEncoder().encodeToString(noise) + '"';
        String lines = IntStream.range(0, 22_500)
                .mapToObj(line -> "{\"sku\":\"SKU-%08d\",\"quantity\":%d}"
                        .formatted(random.nextInt(100_000_000), 1000 + random.nextInt(9000)))
                .toList()
                .toString();
        for (int events : new int[] {20, 200}) {
            time("900 KB of order lines", events, 1, i -> event(i).json(lines));
            time("900 KB of noise", events, 1, i -> event(i).json(incompressible));
            time("900 KB of noise, one call", events, events, i -> event(i).json(incompressible));
        }
    }

    private static OutboxEvent event(int aggregate) {
        return OutboxEvent.ofType("order.changed.v1").about("order", aggregate).json(SMALL_PAYLOAD);
    }

    private void time(String label, int events, int perCall, IntFunction<OutboxEvent> event) throws SQLException {
        database.execute("TRUNCATE outbox.events, outbox.aggregates, outbox.pending_versions");
        long start = System.nanoTime();
        try (Connection connection = database.connect()) {
            connection.setAutoCommit(false);
            for (int done = 0; done < events; done += perCall) {
                Workload.OUTBOX.append(
                        connection,
                        IntStream.range(done, done + perCall).mapToObj(event).toList());
            }
            connection.commit();
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        long versions = database.value(Long.class, "SELECT sum(version)::bigint FROM outbox.aggregates");
        if (versions != events) {
            throw new IllegalStateException(label + ": " + events + " events took " + versions + " versions");
        }
        System.out.printf("%-30s %,9d events %7.2f s %,9.1f us each%n", label, events, seconds, seconds * 1e6 / events);
    }
}

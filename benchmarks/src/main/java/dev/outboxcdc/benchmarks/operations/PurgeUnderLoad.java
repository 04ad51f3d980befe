package dev.outboxcdc.benchmarks.operations;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Compares writers at full speed with and without a purge, in turn, so that a slow spell of the machine hits both. */
final class PurgeUnderLoad {

    private static final int WRITERS = 8;
    private static final int ROUNDS = 9;
    private static final long RUN_MILLIS = 2_000;
    private static final String PAYLOAD = '"' + "x".repeat(248) + '"';

    private final LargeOutbox outbox;
    private final LongAdder commits = new LongAdder();
    private final AtomicLong purged = new AtomicLong();
    private volatile boolean writing = true;

    PurgeUnderLoad(LargeOutbox outbox) {
        this.outbox = outbox;
    }

    void measure(long expiredRows) throws Exception {
        outbox.load(expiredRows, 4);
        outbox.pretendDelivered(Duration.ofDays(8));
        outbox.database().execute("VACUUM ANALYZE outbox.events");
        outbox.database().execute("CHECKPOINT");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Long>> writers = Stream.generate(() -> threads.submit(this::write))
                .limit(WRITERS)
                .toList();
        List<Double> alone = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        List<Double> purgeRates = new ArrayList<>();
        try {
            commitsPerSecond();
            for (int round = 0; round < ROUNDS; round++) {
                alone.add(commitsPerSecond());
                Future<?> purge = threads.submit(
                        () -> outbox.operations().purge(LargeOutbox.WHY, (step, done, total) -> purged.set(done)));
                double beside = commitsPerSecond();
                if (!purge.cancel(true)) {
                    purge.get();
                    break; // It ran out of rows, so this round says nothing.
                }
                ratios.add(beside / alone.get(round));
                purgeRates.add(purged.get() * 1_000.0 / RUN_MILLIS);
            }
        } finally {
            writing = false;
            threads.shutdown();
        }
        for (Future<Long> writer : writers) {
            writer.get();
        }
        LargeOutbox.require(!ratios.isEmpty(), "Too few rows for one round");
        System.out.printf(
                "purge at %,.0f rows/s: writers keep a median %.0f%% (%.0f%% to %.0f%%, %d rounds) of %,.0f commits/s%n",
                LargeOutbox.median(purgeRates),
                100 * LargeOutbox.median(ratios),
                100 * Collections.min(ratios),
                100 * Collections.max(ratios),
                ratios.size(),
                LargeOutbox.median(alone));
    }

    private double commitsPerSecond() throws InterruptedException {
        long before = commits.sum();
        long start = System.nanoTime();
        Thread.sleep(RUN_MILLIS);
        return (commits.sum() - before) / LargeOutbox.secondsSince(start);
    }

    private long write() throws SQLException {
        Outbox orders = Outbox.forSource("/orders");
        try (Connection connection = outbox.database().connect()) {
            connection.setAutoCommit(false);
            while (writing) {
                orders.append(
                        connection,
                        OutboxEvent.ofType("order.created.v1")
                                .about("order", UUID.randomUUID())
                                .json(PAYLOAD));
                connection.commit();
                commits.increment();
            }
        }
        return commits.sum();
    }
}

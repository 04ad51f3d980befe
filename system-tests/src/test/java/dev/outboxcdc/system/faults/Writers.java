package dev.outboxcdc.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that write until they are stopped, and come back after each outage. */
final class Writers implements AutoCloseable {
    private static final int QUICK_WRITERS = 5;
    private static final long RECONNECT_MILLIS = 100;
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** A lost connection, a server that is stopping or starting, and a deadlock. */
    private static final String EXPECTED_STATES = "08...|57P0.|40P01";

    private interface Transaction {
        int run(Connection connection) throws Exception;
    }

    private final TestDatabase database;
    private final long nanosPerEvent;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> writers = new ArrayList<>();
    private final AtomicLong committed = new AtomicLong();
    private volatile long goal;
    private volatile boolean stopping;

    Writers(TestDatabase database, long seed, long eventsPerSecond) {
        this.database = database;
        this.nanosPerEvent = TimeUnit.SECONDS.toNanos(QUICK_WRITERS) / eventsPerSecond;
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < QUICK_WRITERS; i++) {
            start(new Workload(random.split())::transact);
        }
        start(new Workload(random.split())::transactSlowly);
    }

    /** The events whose commit was acknowledged. A crash may since have taken back some asynchronous ones. */
    long committed() {
        return committed.get();
    }

    /** Past this many events they only trickle, so that a slow machine is not buried in more than was asked for. */
    void aimFor(long events) {
        goal = events;
    }

    void requireAlive() throws ExecutionException, InterruptedException {
        for (Future<?> writer : writers) {
            if (writer.isDone()) {
                writer.get();
            }
        }
    }

    void stop() throws ExecutionException, InterruptedException {
        close();
        assertThat(threads.awaitTermination(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))
                .as("the writers have stopped")
                .isTrue();
        requireAlive();
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdown();
    }

    private void start(Transaction transaction) {
        writers.add(threads.submit(() -> {
            while (!stopping) {
                try (Connection connection = database.connect()) {
                    connection.setAutoCommit(false);
                    repeat(transaction, connection);
                } catch (SQLException e) {
                    if (!String.valueOf(e.getSQLState()).matches(EXPECTED_STATES)) {
                        throw e;
                    }
                    Thread.sleep(RECONNECT_MILLIS);
                }
            }
            return null;
        }));
    }

    /** A large transaction is paid for in many short pauses, so that the flow never stops. */
    private void repeat(Transaction transaction, Connection connection) throws Exception {
        long due = System.nanoTime();
        while (!stopping) {
            int events = transaction.run(connection);
            committed.addAndGet(events);
            due = committed.get() < goal ? due + events * nanosPerEvent : System.nanoTime() + LONGEST_PAUSE_NANOS;
            TimeUnit.NANOSECONDS.sleep(Math.min(LONGEST_PAUSE_NANOS, due - System.nanoTime()));
        }
    }
}

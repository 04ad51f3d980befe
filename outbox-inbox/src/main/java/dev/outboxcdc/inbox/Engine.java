package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the threads of one inbox share. */
final class Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
    private static final Duration SERIAL_PERIOD = Duration.ofMinutes(5);

    final InboxSettings settings;
    final Database database;
    final InboxTransactions transactions;
    final Handlers handlers;
    final Tracing tracing;
    final InboxMetrics metrics;
    final Ledger ledger;
    final Watchdog watchdog;
    final Problems problems;

    private final Semaphore released = new Semaphore(0);
    private volatile long serialUntilNanos = System.nanoTime();
    private volatile boolean stopping;

    Engine(
            InboxSettings settings,
            Database database,
            InboxTransactions transactions,
            Handlers handlers,
            Tracing tracing,
            InboxMetrics metrics) {
        this.settings = settings;
        this.database = database;
        this.transactions = transactions;
        this.handlers = handlers;
        this.tracing = tracing;
        this.metrics = metrics;
        this.ledger = new Ledger(database, settings);
        this.watchdog = new Watchdog(settings.handlerTimeout());
        this.problems = new Problems(settings.consumer(), metrics);
    }

    /** Runs statements of the inbox's own in a transaction that cannot hang. */
    void run(Statements statements) {
        try {
            database.transaction(connection -> {
                Watchdog.Watch watch = watchdog.watch(connection);
                try (watch) {
                    database.statements().add(Database.READ_COMMITTED).run(connection);
                    statements.run(connection);
                    connection.commit();
                    problems.noteDatabaseAnswer();
                    return true;
                }
            });
        } catch (Exception e) {
            throw database.explain(e);
        }
    }

    /**
     * Batches whose handlers write the same rows in different orders would deadlock again and again, and PostgreSQL
     * takes a second to notice each time. One batch after another is much faster than that.
     */
    void noteDeadlock() {
        if (!isSerial()) {
            LOG.info(
                    "Inbox {} met a deadlock, and runs one batch at a time for {}", settings.consumer(), SERIAL_PERIOD);
        }
        serialUntilNanos = System.nanoTime() + SERIAL_PERIOD.toNanos();
    }

    boolean isSerial() {
        return System.nanoTime() - serialUntilNanos < 0;
    }

    void noteRelease() {
        released.release();
    }

    void awaitRelease(Duration atMost) throws InterruptedException {
        if (released.tryAcquire(atMost.toMillis(), TimeUnit.MILLISECONDS)) {
            released.drainPermits();
        }
    }

    void stop() {
        stopping = true;
        noteRelease();
    }

    boolean isStopping() {
        return stopping;
    }
}

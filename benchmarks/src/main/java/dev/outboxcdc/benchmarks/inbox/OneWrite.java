package dev.outboxcdc.benchmarks.inbox;

import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The handler that both consumers run, with the clock and the check of one run. */
final class OneWrite {
    record OrderChanged(long order, long version, String note) {}

    private static final String MISORDERED = """
            SELECT count(*) FROM (
                SELECT version, row_number() OVER (PARTITION BY order_id ORDER BY n) AS place FROM effects) AS e
            WHERE version <> place""";

    private final TestDatabase database;
    private final int events;
    private final CountDownLatch remaining;
    private final AtomicLong firstNanos = new AtomicLong();

    OneWrite(TestDatabase database, int events) {
        this.database = database;
        this.events = events;
        this.remaining = new CountDownLatch(events);
        database.execute("CREATE TABLE effects (n bigserial PRIMARY KEY, order_id bigint, version bigint)");
    }

    void handle(OrderChanged change, Connection connection) throws SQLException {
        firstNanos.compareAndSet(0, System.nanoTime());
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO effects (order_id, version) VALUES (?, ?)")) {
            insert.setLong(1, change.order());
            insert.setLong(2, change.version());
            insert.executeUpdate();
        }
        remaining.countDown();
    }

    /** Events a second, from the first handler's call to the last commit. Throws unless each had one effect, in order. */
    double awaitRate(Connection observer) throws InterruptedException, SQLException {
        if (!remaining.await(30, TimeUnit.MINUTES)) {
            throw new IllegalStateException(remaining.getCount() + " events were never handled");
        }
        // This lock is granted when the last writer has committed.
        try (PreparedStatement wait = observer.prepareStatement("DO 'BEGIN LOCK effects IN SHARE MODE; END'")) {
            wait.execute();
        }
        double seconds = (System.nanoTime() - firstNanos.get()) / 1e9;
        long effects = database.value(Long.class, "SELECT count(*) FROM effects");
        long misordered = database.value(Long.class, MISORDERED);
        if (effects != events || misordered != 0) {
            throw new IllegalStateException(
                    "%d events had %d effects, %d of them out of order".formatted(events, effects, misordered));
        }
        return events / seconds;
    }
}

package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;

import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Three writers that contend for a few aggregates until they are closed, and roll back one transaction in ten. */
final class Writers implements AutoCloseable {

    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicLong commits = new AtomicLong();
    private final List<FutureTask<Void>> tasks = new ArrayList<>();

    Writers(TestDatabase database) {
        for (int seed = 0; seed < 3; seed++) {
            Random random = new Random(seed);
            FutureTask<Void> task = new FutureTask<>(() -> write(database, random));
            tasks.add(task);
            new Thread(task, "writer-" + seed).start();
        }
    }

    void awaitMoreCommits(int more) {
        long goal = commits.get() + more;
        await().until(() -> commits.get() >= goal);
    }

    @Override
    public void close() throws InterruptedException, ExecutionException {
        stopped.set(true);
        for (FutureTask<Void> task : tasks) {
            task.get();
        }
    }

    private Void write(TestDatabase database, Random random) throws SQLException, InterruptedException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!stopped.get()) {
                // The id comes before the aggregate's lock, so the order of ids is not that of versions.
                statement.execute("SELECT pg_current_xact_id()");
                Thread.sleep(random.nextInt(10));
                statement.execute(OpenTransaction.insertFor("busy-" + random.nextInt(4)));
                Thread.sleep(random.nextInt(10));
                if (random.nextInt(10) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                    commits.incrementAndGet();
                }
            }
        }
        return null;
    }
}

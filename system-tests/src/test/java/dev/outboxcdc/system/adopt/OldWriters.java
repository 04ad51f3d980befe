package dev.outboxcdc.system.adopt;

import static dev.outboxcdc.system.writing.Transactions.begin;
import static dev.outboxcdc.system.writing.Transactions.execute;
import static dev.outboxcdc.system.writing.Transactions.inBackground;

import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Writers that know only the router's table: each inserts and deletes a row, and rolls one transaction in ten back.
 * Each has keys of its own, so the order of a key's commits is known.
 */
final class OldWriters implements AutoCloseable {

    private static final int WRITERS = 4;
    private static final int KEYS_EACH = 5;

    private final Map<String, List<String>> idsByKey = new ConcurrentHashMap<>();
    private final AtomicLong committed = new AtomicLong();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final List<Future<Void>> writers = new ArrayList<>();

    OldWriters(TestDatabase database) {
        IntStream.range(0, WRITERS).forEach(writer -> writers.add(inBackground(() -> write(database, writer))));
    }

    long committedCount() {
        return committed.get();
    }

    /** Returns each key's committed ids, in order. Throws if any transaction failed. */
    Map<String, List<String>> stop() throws Exception {
        stopped.set(true);
        for (Future<Void> writer : writers) {
            writer.get();
        }
        return idsByKey;
    }

    @Override
    public void close() throws Exception {
        stop();
    }

    private Void write(TestDatabase database, int writer) throws SQLException {
        Random random = new Random(writer);
        try (Connection connection = begin(database)) {
            while (!stopped.get()) {
                String key = writer + "-" + random.nextInt(KEYS_EACH);
                String id = UUID.randomUUID().toString();
                // The pause leaves the cores to the others, and keeps transactions open across each step.
                execute(connection, """
                        INSERT INTO outboxevent VALUES ('%1$s', 'Order', '%2$s', 'Changed', '{}');
                        DELETE FROM outboxevent WHERE id = '%1$s';
                        SELECT pg_sleep(0.003)""".formatted(id, key));
                if (random.nextInt(10) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                    idsByKey.computeIfAbsent(key, k -> new ArrayList<>()).add(id);
                    committed.incrementAndGet();
                }
            }
        }
        return null;
    }
}

package dev.outboxcdc.benchmarks.operations;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.operations.Intervention;
import dev.outboxcdc.relay.operations.Operations;
import dev.outboxcdc.relay.operations.Status;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestKafka;
import dev.outboxcdc.testkit.TestPostgres;
import dev.outboxcdc.testkit.TestTopics;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** An outbox on default settings that can be filled faster than writers could do it. */
final class LargeOutbox implements AutoCloseable {

    static final Intervention WHY = Intervention.because("a benchmark");

    private static final long ROWS_PER_TRANSACTION = 10_000;

    private final TestDatabase database;
    private final TestTopics topics;
    private final Operations operations;
    private long loaded;

    LargeOutbox(TestPostgres postgres, TestKafka kafka) {
        database = postgres.createDatabase().migrate();
        topics = kafka.newTopics();
        operations = Operations.open(config().build());
    }

    TestDatabase database() {
        return database;
    }

    TestTopics topics() {
        return topics;
    }

    Operations operations() {
        return operations;
    }

    RelayConfig.Builder config() {
        return RelayConfig.builder()
                .databaseUrl(database.jdbcUrl())
                .credentials(database.user(), database.password())
                .bootstrapServers(topics.bootstrapServers())
                .topicTemplate(topics.template());
    }

    /** Adds events of 250 bytes, so many in a row for each aggregate. It goes round the trigger, and does its work. */
    void load(long events, int versionsPerAggregate) {
        for (long end = loaded + events; loaded < end; ) {
            long last = Math.min(end, loaded + ROWS_PER_TRANSACTION);
            database.execute("""
                    SET session_replication_role = replica; SET synchronous_commit = off;
                    INSERT INTO outbox.events
                      (id, source, aggregate_type, aggregate_id, aggregate_version, type, time, payload, transaction_id, position)
                    SELECT (lpad(to_hex((extract(epoch FROM now()) * 1000)::bigint), 12, '0') || '7' || substr(gen_random_uuid()::text, 16))::uuid,
                      '/orders', 'order', 'loaded-' || (n - 1) / %1$d, (n - 1) %% %1$d + 1, 'order.changed.v1', now(),
                      to_json(rpad(n::text, 248, 'x')), pg_current_xact_id(), n
                    FROM generate_series(%2$d, %3$d) n;
                    SELECT setval('outbox.positions', %3$d);
                    RESET ALL""".formatted(versionsPerAggregate, loaded + 1, last));
            loaded = last;
        }
    }

    /** Stores a checkpoint that sees all that is loaded, without the wait for a relay to deliver it. */
    void pretendDelivered(Duration ago) {
        database.execute("""
                INSERT INTO outbox.checkpoints (stored_at, lsn, snapshot, last_position, cluster)
                SELECT now() - ? * interval '1 s', pg_current_wal_lsn(), pg_current_snapshot(), ?,
                  system_identifier || '/' || 'outbox.events'::regclass::oid
                FROM pg_control_system()""", ago.toSeconds(), loaded);
    }

    /** Runs a relay until the status is as wanted, and returns the seconds that it took. */
    double relayUntil(RelayConfig.Builder config, Predicate<Status> done) throws InterruptedException {
        long start = System.nanoTime();
        try (Relay relay = Relay.create(config.build())) {
            relay.start();
            await(done);
            return secondsSince(start);
        }
    }

    void await(Predicate<Status> done) throws InterruptedException {
        long start = System.nanoTime();
        for (Status status = operations.status(); !done.test(status); status = operations.status()) {
            require(secondsSince(start) < 1_200, "No end in sight: " + status);
            Thread.sleep(250);
        }
    }

    static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    static void require(boolean condition, Object complaint) {
        if (!condition) {
            throw new IllegalStateException(complaint.toString());
        }
    }

    /** What survives a full collection. */
    static long liveHeapMegabytes() {
        System.gc();
        return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 20;
    }

    @Override
    public void close() {
        operations.close();
        topics.close();
        database.close();
    }
}

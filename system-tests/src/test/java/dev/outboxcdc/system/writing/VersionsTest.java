package dev.outboxcdc.system.writing;

import static dev.outboxcdc.system.writing.Events.OUTBOX;
import static dev.outboxcdc.system.writing.Events.insertMany;
import static dev.outboxcdc.system.writing.Events.order;
import static dev.outboxcdc.system.writing.Events.range;
import static dev.outboxcdc.system.writing.Events.versions;
import static dev.outboxcdc.system.writing.Transactions.awaitBlocked;
import static dev.outboxcdc.system.writing.Transactions.begin;
import static dev.outboxcdc.system.writing.Transactions.execute;
import static dev.outboxcdc.system.writing.Transactions.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.VersionConflictException;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(OutboxExtension.class)
class VersionsTest {

    private final TestDatabase database;

    VersionsTest(TestDatabase database) {
        this.database = database.migrate();
    }

    @ParameterizedTest
    @ValueSource(strings = {"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"})
    void concurrentWritersLeaveNoGapOrRepeatEvenAfterAPurge(String isolation) throws Exception {
        Map<String, Long> committed = new ConcurrentHashMap<>();
        for (int round = 0; round < 2; round++) {
            database.execute("TRUNCATE outbox.events");
            Map<String, Long> before = Map.copyOf(committed);
            List<Future<Void>> writers = IntStream.range(round * 16, round * 16 + 16)
                    .mapToObj(seed -> inBackground(() -> write(new Random(seed), isolation, committed)))
                    .toList();
            for (Future<Void> writer : writers) {
                writer.get();
            }
            assertThat(committed).isNotEqualTo(before);
            committed.forEach((order, last) ->
                    assertThat(versions(database, order)).isEqualTo(range(before.getOrDefault(order, 0L) + 1, last)));
        }
        assertThat(database.list(Long.class, "SELECT version FROM outbox.pending_versions"))
                .isEmpty();
    }

    private Void write(Random random, String isolation, Map<String, Long> committed) throws SQLException {
        try (Connection connection = begin(database)) {
            for (int transaction = 0; transaction < 12; transaction++) {
                String order = "order-" + random.nextInt(1 + transaction / 2);
                int count = 1 + random.nextInt(12);
                try {
                    execute(connection, "SET TRANSACTION ISOLATION LEVEL " + isolation);
                    OUTBOX.append(connection, Collections.nCopies(count, order(order)));
                    if (random.nextInt(10) > 0) {
                        connection.commit();
                        committed.merge(order, (long) count, Long::sum);
                    }
                } catch (SQLException e) {
                    assertThat(e.getSQLState()).isEqualTo("40001");
                    assertThat(isolation).isNotEqualTo("READ COMMITTED");
                }
                connection.rollback();
            }
        }
        return null;
    }

    @Test
    void savepointsGiveBackTheVersionsTakenSince() throws Exception {
        Random random = new Random(1);
        long expected = 0;
        try (Connection connection = begin(database)) {
            for (int step = 0; step < 60; step++) {
                Savepoint savepoint = connection.setSavepoint();
                int count = 1 + random.nextInt(70);
                execute(connection, insertMany("1", count));
                if (random.nextInt(8) == 0) {
                    execute(connection, "SET CONSTRAINTS ALL IMMEDIATE");
                }
                if (random.nextBoolean()) {
                    connection.rollback(savepoint);
                } else {
                    expected += count;
                }
                if (step % 5 == 4) {
                    connection.commit();
                }
            }
        }
        assertThat(versions(database, "1")).isEqualTo(range(1, expected));
    }

    @Test
    void deletingOrRestampingRowsRepeatsNoVersion() throws Exception {
        try (Connection connection = begin(database)) {
            execute(connection, insertMany("1", 128) + "; DELETE FROM outbox.events");
            execute(connection, insertMany("1", 64) + "; TRUNCATE outbox.events");
            connection.commit();
            execute(connection, insertMany("1", 1));
            connection.commit();
            execute(connection, "UPDATE outbox.events SET transaction_id = pg_current_xact_id()");
            execute(connection, insertMany("1", 1));
            connection.commit();
        }
        assertThat(versions(database, "1")).containsExactly(193L, 194L);
    }

    @Test
    void sourceTenantAndTypeEachMakeAnotherAggregate() throws Exception {
        try (Connection connection = begin(database)) {
            List<OutboxEvent> events = List.of(order(1), order(1).tenant("a"), order(1).about("cart", 1));
            for (int version = 1; version <= 70; version++) {
                for (Outbox outbox : List.of(
                        OUTBOX,
                        Outbox.builder("/shop").serializer(String::valueOf).build())) {
                    assertThat(outbox.append(connection, events))
                            .extracting(AppendedEvent::version)
                            .containsOnly((long) version);
                }
                if (version == 66) {
                    connection.commit();
                }
            }
        }
    }

    @Test
    void ofTwoWritersThatExpectOneVersionOnlyTheFirstSucceeds() throws Exception {
        try (Connection first = begin(database);
                Connection second = begin(database)) {
            OUTBOX.append(first, List.of(order(1).expectedVersion(0), order(1).expectedVersion(1)));
            Future<?> late = inBackground(() -> OUTBOX.append(second, order(1).expectedVersion(0)));
            awaitBlocked(database, 1);
            first.commit();

            assertThatThrownBy(late::get)
                    .cause()
                    .hasMessage("The aggregate order 1 is at version 2, not at the expected version 0")
                    .isInstanceOfSatisfying(
                            VersionConflictException.class,
                            e -> assertThat(e.actualVersion()).isEqualTo(2));
        }
    }

    @Test
    void batchesInOppositeOrderDoNotDeadlock() throws Exception {
        try (Connection holder = begin(database)) {
            // In the lists' own order, each writer would take one end before it waits here, and then need the other.
            OUTBOX.append(holder, order("b"));
            List<Future<?>> writers = new ArrayList<>();
            for (List<String> orders : List.of(List.of("a", "b", "c"), List.of("c", "b", "a"))) {
                writers.add(inBackground(() -> {
                    try (Connection connection = begin(database)) {
                        OUTBOX.append(
                                connection, orders.stream().map(Events::order).toList());
                        connection.commit();
                        return null;
                    }
                }));
            }
            awaitBlocked(database, 2);
            holder.commit();
            for (Future<?> writer : writers) {
                writer.get();
            }
        }
        assertThat(versions(database, "c")).containsExactly(1L, 2L);
    }

    /** Time would be a flaky measure. Old copies of a row are what makes it quadratic, and these can be counted. */
    @Test
    void longTransactionUpdatesAnAggregatesRowABoundedNumberOfTimesAndScansNoTable() throws Exception {
        database.execute("VACUUM ANALYZE");
        try (Connection connection = begin(database)) {
            execute(connection, """
                    SET CONSTRAINTS ALL IMMEDIATE;
                    INSERT INTO outbox.events (id, source, aggregate_type, aggregate_id, type)
                    SELECT gen_random_uuid(), '/orders', 'order', n % 2, 't' FROM generate_series(1, 4000) n""");
            try (ResultSet work = connection.createStatement().executeQuery("""
                    SELECT sum(n_tup_upd), sum(seq_tup_read), sum(idx_tup_fetch)
                    FROM pg_stat_xact_user_tables WHERE schemaname = 'outbox'""")) {
                work.next();
                assertThat(work.getLong(1)).as("updates").isEqualTo(2 * 64);
                assertThat(work.getLong(2)).as("rows scanned").isZero();
                assertThat(work.getLong(3)).as("rows fetched").isBetween(4000L, 10 * 4000L);
            }
            connection.commit();
        }
        assertThat(versions(database, "1")).isEqualTo(range(1, 2000));
    }
}

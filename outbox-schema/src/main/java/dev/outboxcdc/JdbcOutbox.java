package dev.outboxcdc;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;

import dev.outboxcdc.schema.OutboxSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The outbox in PostgreSQL. */
final class JdbcOutbox implements Outbox {

    /** Far below the 1 GB that PostgreSQL takes in one message, and a bound on what a huge list costs in memory. */
    private static final long STATEMENT_BYTES = 32L << 20;

    private static final Comparator<OutboxEvent> LOCK_ORDER = comparing(
                    OutboxEvent::aggregateId, nullsFirst(naturalOrder()))
            .thenComparing(OutboxEvent::aggregateType, nullsFirst(naturalOrder()))
            .thenComparing(OutboxEvent::tenant, nullsFirst(naturalOrder()));

    private static final String NO_ACTIVE_TRANSACTION = "25P01";
    private static final String IN_FAILED_TRANSACTION = "25P02";

    private final EventInsert insert;
    private final PayloadSerializer serializer;
    private final String forbidCommit;

    JdbcOutbox(OutboxSchema schema, String source, PayloadSerializer serializer) {
        this.insert = new EventInsert(schema, source);
        this.serializer = serializer;
        this.forbidCommit = schema.sql("SELECT outbox.forbid_commit()");
    }

    @Override
    public List<AppendedEvent> append(Connection connection, List<OutboxEvent> events) throws SQLException {
        if (connection.getAutoCommit()) {
            throw new SQLException(
                    "The connection is in auto-commit mode, so the event would not commit together with the change"
                            + " that it announces. Call setAutoCommit(false) before making that change.",
                    NO_ACTIVE_TRANSACTION);
        }
        try {
            List<OutboxEvent> indexed = List.copyOf(events);
            List<AppendedEvent> appended = insertInLockOrder(connection, indexed);
            checkExpectedVersions(indexed, appended);
            return appended;
        } catch (SQLException | RuntimeException | Error failure) {
            forbidCommit(connection, failure);
            throw failure;
        }
    }

    private List<AppendedEvent> insertInLockOrder(Connection connection, List<OutboxEvent> events) throws SQLException {
        // The sort is stable, so each aggregate's events keep their order.
        List<Integer> order = IntStream.range(0, events.size())
                .boxed()
                .sorted(comparing(events::get, LOCK_ORDER))
                .toList();
        AppendedEvent[] appended = new AppendedEvent[events.size()];
        int done = 0;
        while (done < order.size()) {
            List<EventRow> rows = new ArrayList<>();
            long bytes = 0;
            while (done + rows.size() < order.size() && bytes < STATEMENT_BYTES) {
                OutboxEvent event = events.get(order.get(done + rows.size()));
                EventRow row = new EventRow(TraceContext.addTo(event), serializer);
                rows.add(row);
                bytes += row.size();
            }
            List<AppendedEvent> results = insert.execute(connection, rows);
            if (results.size() != rows.size()) {
                throw new SQLException("A trigger or rule on the events table dropped an event");
            }
            for (AppendedEvent result : results) {
                appended[order.get(done++)] = result;
            }
        }
        return List.of(appended);
    }

    /** Only the insert learns the version under the aggregate's lock, so the check comes after it. */
    private static void checkExpectedVersions(List<OutboxEvent> events, List<AppendedEvent> appended)
            throws VersionConflictException {
        for (int i = 0; i < events.size(); i++) {
            Long expected = events.get(i).expectedVersion();
            long actual = appended.get(i).version() - 1;
            if (expected != null && expected != actual) {
                throw new VersionConflictException(events.get(i), actual);
            }
        }
    }

    /** Called after the database's own errors too, since the driver's {@code autosave} setting may have undone them. */
    private void forbidCommit(Connection connection, Throwable failure) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(forbidCommit);
        } catch (SQLException e) {
            if (!IN_FAILED_TRANSACTION.equals(e.getSQLState())) {
                failure.addSuppressed(e);
            }
        }
    }
}

package dev.outboxcdc.system.faults;

import static java.util.stream.Collectors.joining;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** One writer's transactions, of every kind that the outbox allows. */
final class Workload {
    static final String SOURCE = "/shop";
    static final String EVENT_TYPE = "changed.v1";
    static final String ORDER_TOPIC = "outbox.event.order";
    static final List<String> TOPICS = List.of(ORDER_TOPIC, "outbox.event.payment");

    private static final int HOT_AGGREGATES = 8;
    private static final int WARM_AGGREGATES = 5_000;
    private static final Outbox OUTBOX = Outbox.forSource(SOURCE);
    private static final String COLUMNS = "outbox.events (source, aggregate_type, aggregate_id, type, payload)";

    private record Row(String aggregateType, String aggregateId, String payload) {}

    private final RandomGenerator random;

    Workload(RandomGenerator random) {
        this.random = random;
    }

    /** The id of an aggregate that all writers append to, all the time. */
    static String hotAggregate(int choice) {
        return "hot-" + choice % HOT_AGGREGATES;
    }

    /** Runs one transaction, and returns how many events it committed. */
    int transact(Connection connection) throws SQLException, IOException {
        if (oneIn(4)) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("SET LOCAL synchronous_commit = off");
            }
        }
        List<Row> rows = rows();
        int kept = oneIn(5) ? writeWithSavepoints(connection, rows) : write(connection, rows);
        if (oneIn(10)) {
            connection.rollback();
            return 0;
        }
        connection.commit();
        return kept;
    }

    /** Stays open while later transactions commit and checkpoints are taken. */
    int transactSlowly(Connection connection) throws SQLException, IOException, InterruptedException {
        int written = write(connection, List.of(row(warmAggregate())));
        Thread.sleep(random.nextInt(1_500));
        connection.commit();
        return written;
    }

    private int writeWithSavepoints(Connection connection, List<Row> rows) throws SQLException, IOException {
        int kept = 0;
        int from = 0;
        while (from < rows.size()) {
            int to = random.nextInt(from, rows.size()) + 1;
            Savepoint savepoint = connection.setSavepoint();
            int written = write(connection, rows.subList(from, to));
            if (oneIn(3)) {
                connection.rollback(savepoint);
            } else {
                kept += written;
            }
            from = to;
        }
        return kept;
    }

    private int write(Connection connection, List<Row> rows) throws SQLException, IOException {
        switch (random.nextInt(3)) {
            case 0 -> append(connection, rows);
            case 1 -> insert(connection, rows);
            default -> copy(connection, rows);
        }
        return rows.size();
    }

    private static void append(Connection connection, List<Row> rows) throws SQLException {
        OUTBOX.append(
                connection,
                rows.stream()
                        .map(row -> OutboxEvent.ofType(EVENT_TYPE)
                                .about(row.aggregateType(), row.aggregateId())
                                .json(row.payload()))
                        .toList());
    }

    private static void insert(Connection connection, List<Row> rows) throws SQLException {
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + COLUMNS + " VALUES (?, ?, ?, ?, ?::json)")) {
            for (Row row : rows) {
                List<String> values = values(row);
                for (int i = 0; i < values.size(); i++) {
                    insert.setString(i + 1, values.get(i));
                }
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private static void copy(Connection connection, List<Row> rows) throws SQLException, IOException {
        String text =
                rows.stream().map(row -> String.join("\t", values(row)) + "\n").collect(joining());
        connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + COLUMNS + " FROM STDIN", new StringReader(text));
    }

    private static List<String> values(Row row) {
        return List.of(SOURCE, row.aggregateType(), row.aggregateId(), EVENT_TYPE, row.payload());
    }

    /** Sorted as the Java writer sorts them, so that all take their locks in one order. */
    private List<Row> rows() {
        int count = oneIn(2) ? 1 : random.nextInt(2, oneIn(20) ? 500 : 30);
        return Stream.generate(() -> row(aggregate()))
                .limit(count)
                .sorted(Comparator.comparing(Row::aggregateId).thenComparing(Row::aggregateType))
                .toList();
    }

    private Row row(String aggregateId) {
        String payload = "{\"n\": %d, \"note\": \"%s\"}".formatted(random.nextLong(), "é".repeat(random.nextInt(80)));
        return new Row(oneIn(4) ? "payment" : "order", aggregateId, payload);
    }

    private String aggregate() {
        return switch (random.nextInt(3)) {
            case 0 -> hotAggregate(random.nextInt(HOT_AGGREGATES));
            case 1 -> warmAggregate();
            default -> "new-" + Long.toHexString(random.nextLong());
        };
    }

    private String warmAggregate() {
        return "warm-" + random.nextInt(WARM_AGGREGATES);
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }
}

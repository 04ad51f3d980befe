package dev.outboxcdc.benchmarks.writer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** A business transaction: it inserts an order, and announces that with events of about 250 bytes. */
enum Workload {
    /** The baseline: the Outbox Event Router's table, which has no versions and only a primary key. */
    PLAIN_INSERT(1) {
        @Override
        void announce(Connection connection, OrderCreated order) throws SQLException, JsonProcessingException {
            try (PreparedStatement insert =
                    connection.prepareStatement("INSERT INTO plain_outbox VALUES (?, ?, ?, ?, ?::jsonb)")) {
                insert.setObject(1, UUID.randomUUID());
                insert.setString(2, "order");
                insert.setString(3, Long.toString(order.orderId()));
                insert.setString(4, TYPE);
                insert.setString(5, JSON.writeValueAsString(order));
                insert.executeUpdate();
            }
        }
    },
    APPEND_ONE(1) {
        @Override
        void announce(Connection connection, OrderCreated order) throws SQLException {
            OUTBOX.append(connection, event(order));
        }
    },
    APPEND_BATCH(100) {
        @Override
        void announce(Connection connection, OrderCreated order) throws SQLException {
            List<OutboxEvent> events = Stream.iterate(order, previous -> OrderCreated.random())
                    .limit(eventsPerTransaction())
                    .map(Workload::event)
                    .toList();
            OUTBOX.append(connection, events);
        }
    };

    static final String TABLES = """
            CREATE TABLE orders (id bigint PRIMARY KEY, customer text NOT NULL, cents bigint NOT NULL);
            CREATE TABLE plain_outbox (id uuid PRIMARY KEY, aggregatetype text NOT NULL, aggregateid text NOT NULL,
                                       type text NOT NULL, payload jsonb)""";
    static final Outbox OUTBOX = Outbox.forSource("/orders");

    private static final String TYPE = "order.created.v1";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final int eventsPerTransaction;

    Workload(int eventsPerTransaction) {
        this.eventsPerTransaction = eventsPerTransaction;
    }

    int eventsPerTransaction() {
        return eventsPerTransaction;
    }

    void runTransaction(Connection connection) throws SQLException, JsonProcessingException {
        OrderCreated order = OrderCreated.random();
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO orders VALUES (?, ?, ?)")) {
            insert.setLong(1, order.orderId());
            insert.setString(2, order.customer());
            insert.setLong(3, order.cents());
            insert.executeUpdate();
        }
        announce(connection, order);
        connection.commit();
    }

    abstract void announce(Connection connection, OrderCreated order) throws SQLException, JsonProcessingException;

    private static OutboxEvent event(OrderCreated order) {
        return OutboxEvent.ofType(TYPE).about("order", order.orderId()).data(order);
    }

    record OrderCreated(long orderId, String customer, long cents, String note) {

        private static final String NOTE = "Leave it at the door. ".repeat(8);

        static OrderCreated random() {
            long id = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
            return new OrderCreated(id, "customer-" + id % 10_000, id % 100_000, NOTE);
        }
    }
}

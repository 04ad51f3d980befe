package dev.outboxcdc.demo.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.demo.warehouse.Stock.OrderData;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OutboxExtension.class)
class StockTest {
    private final Stock stock = new Stock(Outbox.forSource("/warehouse"));
    private final TestDatabase database;
    private final Connection connection;

    StockTest(TestDatabase database) throws SQLException {
        this.database = database.migrate();
        Flyway.configure().dataSource(database.dataSource()).load().migrate();
        connection = database.connect();
        connection.setAutoCommit(false);
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void stockIsReservedToTheLastPieceAndNoFurther() throws SQLException {
        for (OrderData order : List.of(order("gizmo", 3), order("gizmo", 3), order("gizmo", 2), order("gismo", 1))) {
            stock.reserve(connection, order);
        }

        assertThat(stock.available(connection, "gizmo")).hasValue(0);
        assertThat(committedAnswers())
                .containsExactly(
                        "stock.reserved.v1",
                        "stock.rejected.v1 Not enough stock",
                        "stock.reserved.v1",
                        "stock.rejected.v1 Unknown sku");
    }

    @Test
    void aCancellationFreesOnlyWhatWasReserved() throws SQLException {
        List<OrderData> orders = List.of(order("gizmo", 3), order("gizmo", 4));
        for (OrderData order : orders) {
            stock.reserve(connection, order);
        }
        for (OrderData order : orders) {
            stock.release(connection, order);
        }

        assertThat(stock.available(connection, "gizmo")).hasValue(5);
        assertThat(committedAnswers())
                .containsExactly("stock.reserved.v1", "stock.rejected.v1 Not enough stock", "stock.released.v1");
    }

    private static OrderData order(String sku, int quantity) {
        return new OrderData(UUID.randomUUID(), sku, quantity);
    }

    private List<String> committedAnswers() throws SQLException {
        connection.commit();
        return database.list(
                String.class, "SELECT concat_ws(' ', type, payload ->> 'reason') FROM outbox.events ORDER BY position");
    }
}

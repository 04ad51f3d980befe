package dev.outboxcdc.system.faults;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Places an order with its event, and waits to be killed. */
final class DyingWriterMain {
    static final String WAITING = "Waiting to be killed";

    private DyingWriterMain() {}

    /** Takes the JDBC URL, the user, the password, and whether to commit first. */
    public static void main(String[] arguments) throws SQLException, IOException {
        try (Connection connection = DriverManager.getConnection(arguments[0], arguments[1], arguments[2]);
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("INSERT INTO orders VALUES (42)");
            Outbox.forSource("/orders")
                    .append(
                            connection,
                            OutboxEvent.ofType("order.created.v1")
                                    .about("order", 42)
                                    .json("{}"));
            if (Boolean.parseBoolean(arguments[3])) {
                connection.commit();
            }
            System.out.println(WAITING);
            System.in.readAllBytes();
        }
    }
}

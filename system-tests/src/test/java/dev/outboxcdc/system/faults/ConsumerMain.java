package dev.outboxcdc.system.faults;

import com.zaxxer.hikari.HikariDataSource;
import dev.outboxcdc.inbox.Inbox;
import dev.outboxcdc.inbox.InboxEvent;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** A service whose inbox records each event as a row. Nothing but the inbox keeps it from recording one twice. */
final class ConsumerMain {
    static final String NAME = "ledger";

    private static final long PID = ProcessHandle.current().pid();
    private static final int EVENTS_PER_FAILURE = 5_000;

    private ConsumerMain() {}

    /** Takes the JDBC URL, the user, the password and the brokers. */
    public static void main(String[] arguments) throws IOException {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(arguments[0]);
        pool.setUsername(arguments[1]);
        pool.setPassword(arguments[2]);
        pool.setMaximumPoolSize(6);
        // A freeze must be able to outlast the session.
        Map<String, ?> kafka =
                Map.of("bootstrap.servers", arguments[3], "session.timeout.ms", 3_000, "heartbeat.interval.ms", 300);
        Inbox inbox = Inbox.builder(NAME, pool, kafka)
                .topics(Workload.TOPICS.toArray(String[]::new))
                .on(Workload.EVENT_TYPE, byte[].class, ConsumerMain::record)
                .build();
        Runtime.getRuntime().addShutdownHook(new Thread(inbox::close));
        inbox.start();
        // The input ends with the test's JVM, however that ends.
        System.in.readAllBytes();
        System.exit(0);
    }

    private static void record(InboxEvent<byte[]> event, Connection connection) throws SQLException {
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO effects (event_id, pid) VALUES (?, ?)")) {
            insert.setString(1, event.id());
            insert.setLong(2, PID);
            insert.execute();
        }
        if (ThreadLocalRandom.current().nextInt(EVENTS_PER_FAILURE) == 0) {
            throw new IllegalStateException("A passing failure, after the effect");
        }
    }
}

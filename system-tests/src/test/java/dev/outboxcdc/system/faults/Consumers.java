package dev.outboxcdc.system.faults;

import dev.outboxcdc.inbox.InboxSchema;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The {@link ConsumerMain} processes of one consumer group, and their database. */
final class Consumers implements AutoCloseable {
    private final TestDatabase database;
    private final Path logs;
    private final List<Child> processes = new ArrayList<>();

    Consumers(TestDatabase database, Path logs) throws SQLException {
        this.database = database;
        this.logs = logs;
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            for (var migration : InboxSchema.DEFAULT.migrations()) {
                statement.execute(migration.sql());
            }
            statement.execute("CREATE TABLE effects (number bigserial PRIMARY KEY, event_id text, pid bigint)");
        }
    }

    void add(String bootstrapServers) throws IOException {
        processes.add(new Child(
                Child.java(
                        ConsumerMain.class, database.jdbcUrl(), database.user(), database.password(), bootstrapServers),
                logs.resolve("consumer-" + processes.size() + ".log")));
    }

    long latestEffect() {
        return database.value(Long.class, "SELECT coalesce(max(number), 0) FROM effects");
    }

    /** A running process that has applied an event since that effect. */
    Optional<Child> busySince(long effect) {
        List<Long> pid = database.list(
                Long.class, "SELECT pid FROM effects WHERE number > ? ORDER BY number DESC LIMIT 1", effect);
        return processes.stream().filter(process -> pid.contains(process.pid())).findAny();
    }

    DeliveryCheck addTo(DeliveryCheck check) {
        return check.appliedBy(ConsumerMain.NAME, database, "SELECT event_id FROM effects ORDER BY number");
    }

    void requireAlive() {
        processes.forEach(Child::requireAlive);
    }

    @Override
    public void close() {
        processes.forEach(Child::close);
    }
}

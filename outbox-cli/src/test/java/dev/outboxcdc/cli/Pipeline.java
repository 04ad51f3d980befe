package dev.outboxcdc.cli;

import static dev.outboxcdc.cli.Shell.await;

import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A migrated outbox with topics of its own, and relays that end with the test. */
@ExtendWith(OutboxExtension.class)
abstract class Pipeline {

    final TestDatabase database;
    final TestTopics topics;
    /** Has no address for Kafka. */
    final Shell shell;

    private final List<Shell.Job> relays = new ArrayList<>();

    Pipeline(TestDatabase database, TestTopics topics) {
        this.database = database.migrate();
        this.topics = topics;
        this.shell = Shell.on(database);
    }

    @AfterEach
    final void stopRelays() {
        relays.forEach(Shell.Job::close);
    }

    final Shell.Job startRelay(String mode) {
        Shell.Job relay = shell.with(topics).with("OUTBOX_RELAY_MODE", mode).start("relay");
        relays.add(relay);
        await().until(() -> shell.run("status", "--json").json().hasNonNull("checkpointLsn"));
        return relay;
    }

    /** Returns the event's id. */
    final String write(String orderId, String payload) {
        return database.value(
                String.class,
                "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload, topic)"
                        + " VALUES ('/orders', 'order', ?, 'order.created.v1', ?::json, ?) RETURNING id::text",
                orderId,
                payload,
                topics.name("order"));
    }

    final Shell impatientVia(TcpProxy proxy) {
        return shell.with("OUTBOX_DATABASE_URL", database.via(proxy).jdbcUrl() + "?loginTimeout=2");
    }

    final void awaitNoBacklog() {
        await().until(() -> shell.run("status", "--json").json().get("backlog").asLong() == 0);
    }
}

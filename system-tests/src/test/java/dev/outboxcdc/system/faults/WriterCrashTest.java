package dev.outboxcdc.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(OutboxExtension.class)
class WriterCrashTest {
    private final TestDatabase database;
    private final TestTopics topics;
    private final Relay relay;

    @TempDir
    Path folder;

    WriterCrashTest(TestDatabase database, TestTopics topics) {
        this.database = database.migrate();
        this.topics = topics;
        database.execute("CREATE TABLE orders (id integer)");
        relay = Relay.create(RelayConfig.builder()
                .databaseUrl(database.jdbcUrl())
                .credentials(database.user(), database.password())
                .bootstrapServers(topics.bootstrapServers())
                .topicTemplate(topics.template())
                .build());
        relay.start();
        Patience.await("the relay is ready").until(() -> relay.state().ready());
    }

    @AfterEach
    void closeRelay() {
        relay.close();
    }

    @Test
    void writerKilledBeforeItsCommitLeavesNeitherOrderNorEvent() throws IOException {
        killWriter(false);
        // Once this has arrived, the dead writer's event would have too.
        database.execute("""
                INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type)
                VALUES ('/orders', 'order', '42', 'later.v1')""");

        assertThat(DeliveryCheck.of(database, topics).await().events()).isOne();
        assertThat(database.list(Integer.class, "SELECT id FROM orders")).isEmpty();
        assertThat(database.value(Long.class, "SELECT aggregate_version FROM outbox.events"))
                .isOne();
    }

    @Test
    void writerKilledJustAfterItsCommitHasItsEventDelivered() throws IOException {
        killWriter(true);

        assertThat(DeliveryCheck.of(database, topics).await().events()).isOne();
        assertThat(database.list(Integer.class, "SELECT id FROM orders")).containsExactly(42);
    }

    private void killWriter(boolean afterCommit) throws IOException {
        ProcessBuilder command = Child.java(
                DyingWriterMain.class,
                database.jdbcUrl(),
                database.user(),
                database.password(),
                Boolean.toString(afterCommit));
        try (Child writer = new Child(command, folder.resolve("writer.log"))) {
            Patience.await("the writer has written")
                    .failFast(writer::requireAlive)
                    .untilAsserted(() -> assertThat(writer.log()).contains(DyingWriterMain.WAITING));
            writer.kill();
        }
    }
}

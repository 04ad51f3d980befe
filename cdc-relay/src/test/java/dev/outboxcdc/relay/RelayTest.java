package dev.outboxcdc.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.schema.OutboxSchema;
import dev.outboxcdc.testkit.CommittedEvent;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestPostgres;
import dev.outboxcdc.testkit.TestTopics;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OutboxExtension.class)
class RelayTest {

    @ParameterizedTest
    @EnumSource
    void deliversWhatWasWrittenBeforeAndAfterItsFirstStart(RelayMode mode, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.write(5_000);
            outbox.lead(mode);
            outbox.write(5_000);

            outbox.awaitCheckpoint();
            assertThat(outbox.check().await().events()).isEqualTo(10_000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void changingAndDeletingRowsPublishesNothing(RelayMode mode, TestDatabase database, TestTopics topics) {
        database.migrate().execute("ALTER PUBLICATION outbox SET (publish = 'insert, update, delete, truncate')");
        try (RelayFixture outbox = new RelayFixture(database, topics)) {
            outbox.lead(mode);
            outbox.write(20);
            outbox.awaitCheckpoint();
            List<CommittedEvent> events = new ArrayList<>(outbox.check().readEvents());

            database.execute("UPDATE outbox.events SET payload = '\"changed\"'");
            database.execute("DELETE FROM outbox.events WHERE aggregate_id = '1'");
            database.execute("TRUNCATE outbox.events RESTART IDENTITY");
            outbox.write(20);
            assertThat(database.value(Long.class, "SELECT min(position) FROM outbox.events"))
                    .isEqualTo(21);
            events.addAll(outbox.check().readEvents());

            assertThat(outbox.check().expecting(events).await().records()).isEqualTo(40);
            assertThat(database.value(Long.class, "SELECT epoch FROM outbox.lease"))
                    .as("terms")
                    .isOne();
        }
    }

    @Test
    void aRowThatItsOwnTransactionDeletesIsStreamedOnce(TestDatabase database, TestTopics topics) throws SQLException {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.lead(RelayMode.WAL);
            UUID id = UUID.randomUUID();
            try (OpenTransaction writer = new OpenTransaction(database, """
                    INSERT INTO outbox.events (id, source, aggregate_type, aggregate_id, type, payload)
                    VALUES ('%s', '/orders', 'order', '1', 'gone', '{}');
                    DELETE FROM outbox.events""".formatted(id))) {
                writer.commit();
            }
            outbox.write(1);
            List<CommittedEvent> events = new ArrayList<>(outbox.check().readEvents());
            events.add(new CommittedEvent(id, "/orders", null, "order", "1", 1, "gone", null, "{}".getBytes(UTF_8)));

            assertThat(outbox.check().expecting(events).await().records()).isEqualTo(2);
        }
    }

    @Test
    void otherTablesAndForeignMessagesInTheStreamArePassedOver(TestDatabase database, TestTopics topics) {
        database.migrate()
                .execute("CREATE TABLE events (id integer, tags text[]); ALTER PUBLICATION outbox ADD TABLE events");
        try (RelayFixture outbox = new RelayFixture(database, topics)) {
            outbox.lead(RelayMode.WAL);
            database.execute("INSERT INTO events VALUES (1, '{a}')");
            database.execute(
                    "SELECT pg_logical_emit_message(true, 'outbox-cdc', 'not a token'),"
                            + " pg_logical_emit_message(false, 'outbox-cdc', ''), pg_logical_emit_message(true, '', '\\xff00'::bytea)");
            outbox.write(5);
            database.execute("ALTER TABLE outbox.events ADD COLUMN note numeric DEFAULT 1");
            outbox.write(5);

            assertThat(outbox.check().await().records()).isEqualTo(10);
            assertThat(database.value(Long.class, "SELECT epoch FROM outbox.lease"))
                    .as("terms")
                    .isOne();
        }
    }

    @ParameterizedTest
    @EnumSource
    void outboxesInOtherSchemasOfOneDatabaseKeepApart(RelayMode mode, TestDatabase database, TestTopics topics) {
        List<String> schemas = List.of("order", "billing_2");
        try (RelayFixture relays = new RelayFixture(database, topics)) {
            for (String name : schemas) {
                OutboxSchema schema = new OutboxSchema(name);
                database.migrate(schema).execute(schema.sql(RelayFixture.INSERT), 10);
                database.execute(schema.sql("DROP PUBLICATION outbox"));
                relays.lead(relays.config(mode).schema(name).topicTemplate(topics.name(name)));
            }
            for (String name : schemas) {
                database.execute(new OutboxSchema(name).sql(RelayFixture.INSERT), 10);
                assertThat(relays.check()
                                .schema(name)
                                .topicTemplate(topics.name(name))
                                .await()
                                .events())
                        .isEqualTo(20);
            }
        }
    }

    @Test
    void streamsFromADatabaseWhoseNameNeedsEscaping(TestPostgres postgres, TestTopics topics) {
        try (TestDatabase database = postgres.createDatabase("Büro & Co+/$1 " + topics.prefix());
                RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.lead(RelayMode.WAL);
            outbox.write(5);

            outbox.check().await();
        }
    }

    @Test
    void switchingModesBothWaysLosesNothingAndLeavesNoSlot(TestDatabase database, TestTopics topics) throws Exception {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            try (Writers writers = new Writers(database)) {
                for (RelayMode mode : List.of(RelayMode.WAL, RelayMode.POLL, RelayMode.WAL)) {
                    try (Relay relay = outbox.lead(mode)) {
                        writers.awaitMoreCommits(30);
                        assertThat(outbox.slots()).hasSize(mode == RelayMode.WAL ? 1 : 0);
                    }
                    writers.awaitMoreCommits(10);
                }
            }
            outbox.lead(RelayMode.POLL);

            assertThat(outbox.slots()).isEmpty();
            outbox.assertNoCheckpointMovedBack();
            outbox.check().await();
        }
    }
}

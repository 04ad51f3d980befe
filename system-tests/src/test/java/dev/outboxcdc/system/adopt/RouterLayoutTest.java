package dev.outboxcdc.system.adopt;

import static dev.outboxcdc.system.writing.Transactions.begin;
import static dev.outboxcdc.system.writing.Transactions.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.adopt.Adoption;
import dev.outboxcdc.adopt.AdoptionException;
import dev.outboxcdc.adopt.AdoptionReport;
import dev.outboxcdc.adopt.AdoptionReport.Refusal;
import dev.outboxcdc.schema.OutboxSchema;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OutboxExtension.class)
class RouterLayoutTest {

    static final String TABLE =
            "CREATE TABLE outboxevent (id uuid PRIMARY KEY, aggregatetype varchar(255), aggregateid varchar(255),"
                    + " type varchar(255), payload jsonb)";

    private static final String ID = "00000000-0000-4000-8000-000000000001";
    private static final String INSERT =
            "INSERT INTO outboxevent VALUES ('" + ID + "', 'Order', '42', 'Created', '{\"a\":1}')";
    private static final Adoption ADOPTION =
            Adoption.builder("outboxevent", "/orders").build();

    private final TestDatabase database;
    private final Connection connection;

    RouterLayoutTest(TestDatabase database) throws SQLException {
        this.database = database.migrate();
        this.connection = database.connect();
        database.execute(TABLE);
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    private List<String> forwarded(String expression) {
        return database.list(String.class, "SELECT " + expression + " FROM outbox.events ORDER BY position");
    }

    @Test
    void newRowsKeepTheirIdTopicKeyAndValueAndOldOnesAreLeftToTheRouter() throws Exception {
        database.execute("INSERT INTO outboxevent VALUES (gen_random_uuid(), 'Order', '42', 'Old', '{}')");

        assertThat(ADOPTION.install(connection)).isZero();
        database.execute(INSERT);
        database.execute(INSERT + " ON CONFLICT DO NOTHING; UPDATE outboxevent SET type = 'Changed'");

        assertThat(forwarded("concat_ws(' ', id, adopted_id, source, topic, aggregate_id, type, payload)"))
                .containsExactly(ID + " " + ID + " /orders outbox.event.Order 42 Created {\"a\": 1}");
    }

    @Test
    void rowsDeletedInTheirOwnTransactionAreForwardedEvenUnderOneId() throws Exception {
        ADOPTION.install(connection);

        database.execute((INSERT + "; DELETE FROM outboxevent;").repeat(2));
        database.execute("BEGIN; " + INSERT + "; ROLLBACK");

        assertThat(forwarded("concat_ws(' ', aggregate_version, adopted_id, id::text = adopted_id)"))
                .containsExactly("1 " + ID + " t", "2 " + ID + " f");
    }

    @Test
    void oldAndNewWritersShareOneOrder() throws Exception {
        ADOPTION.install(connection);
        OutboxEvent event = OutboxEvent.ofType("New").about("Order", 42);

        try (Connection writer = begin(database)) {
            Outbox.forSource("/orders").append(writer, event);
            execute(writer, INSERT);
            Outbox.forSource("/orders").append(writer, event);
            writer.commit();
        }

        assertThat(forwarded("aggregate_version || type")).containsExactly("1New", "2Created", "3New");
    }

    @Test
    void partitionsAreForwardedAlsoThoseThatAnOwnerWithoutRightsAddsLater() throws Exception {
        String role = database.name() + "_application";
        database.execute("CREATE ROLE %1$s LOGIN PASSWORD 'a'; CREATE SCHEMA app AUTHORIZATION %1$s".formatted(role));
        TestDatabase application = database.as(role, "a");
        application.execute("""
                CREATE TABLE app.outbox (id uuid, aggregatetype text, aggregateid text, type text, payload jsonb)
                PARTITION BY LIST (aggregatetype);
                CREATE TABLE app.outbox_a PARTITION OF app.outbox FOR VALUES IN ('a')""");

        Adoption.builder("app.outbox", "/orders").build().install(connection);
        application.execute("""
                CREATE TABLE app.outbox_b (payload jsonb, type text, aggregateid text, aggregatetype text, id uuid);
                ALTER TABLE app.outbox ATTACH PARTITION app.outbox_b FOR VALUES IN ('b');
                INSERT INTO app.outbox VALUES (gen_random_uuid(), 'a', '1', 't', '1'), (NULL, 'b', '1', NULL, '2');
                INSERT INTO app.outbox_b VALUES ('3', 't', '1', 'b', gen_random_uuid())""");

        assertThat(forwarded("concat_ws(' ', topic, type, payload)"))
                .containsExactly("outbox.event.a t 1", "outbox.event.b b 2", "outbox.event.b t 3");
        assertThat(Adoption.remove(connection, OutboxSchema.DEFAULT, "app.outbox"))
                .isTrue();
    }

    @Test
    void printedSqlInstallsAndRemovesWithoutATrace() throws Exception {
        String objects = "SELECT (SELECT count(*) FROM pg_proc) + (SELECT count(*) FROM pg_trigger)";
        long before = database.value(Long.class, objects);
        String install = ADOPTION.installSql(connection);
        String remove = Adoption.removeSql(connection, OutboxSchema.DEFAULT, "outboxevent");
        assertThat(database.value(Long.class, objects)).isEqualTo(before);

        database.execute(install + install);
        database.execute(INSERT + "; DELETE FROM outboxevent");
        database.execute(remove);
        database.execute(INSERT);

        assertThat(forwarded("id")).containsExactly(ID);
        assertThat(database.value(Long.class, objects)).isEqualTo(before);
        assertThat(Adoption.remove(connection, OutboxSchema.DEFAULT, "outboxevent"))
                .isFalse();
    }

    @Test
    void valuesThatWouldBeRefusedAreReportedBeforehand() throws Exception {
        database.execute("""
                INSERT INTO outboxevent
                SELECT gen_random_uuid(), aggregatetype, aggregateid, 't', payload::jsonb
                FROM (VALUES ('gift card', '1', '"secret"'), ('gift card', '2', '1'), ('order', NULL, '1'),
                             ('order', '1', NULL)) v (aggregatetype, aggregateid, payload)""");

        AdoptionReport report = ADOPTION.inspect(connection);

        assertThat(report.rows()).isEqualTo(4);
        assertThat(report.rowsWithoutPayload()).isEqualTo(1);
        assertThat(report.refusals())
                .extracting(refusal -> refusal.reason().split(" ")[0], Refusal::value, Refusal::rows)
                .containsExactly(tuple("aggregate_type", "\"gift card\"", 2L), tuple("aggregate_id", "null", 1L));
        assertThatThrownBy(() -> ADOPTION.install(connection))
                .isInstanceOf(AdoptionException.class)
                .hasMessageContaining("found \"gift card\" in 2 rows")
                .hasMessageNotContaining("secret");

        Adoption.builder("outboxevent", "/orders").ignoreSentRefusals().build().install(connection);
        database.execute(INSERT);
        assertThat(forwarded("id")).containsExactly(ID);
    }
}

package dev.outboxcdc.system.writing;

import static dev.outboxcdc.system.writing.Events.OUTBOX;
import static dev.outboxcdc.system.writing.Events.insertMany;
import static dev.outboxcdc.system.writing.Events.order;
import static dev.outboxcdc.system.writing.Events.range;
import static dev.outboxcdc.system.writing.Events.versions;
import static dev.outboxcdc.system.writing.Transactions.begin;
import static dev.outboxcdc.system.writing.Transactions.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.VersionConflictException;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.postgresql.PGConnection;

@ExtendWith(OutboxExtension.class)
class PlainSqlTest {

    private final TestDatabase database;
    private final TestDatabase writer;

    PlainSqlTest(TestDatabase database) {
        this.database = database.migrate();
        String role = database.name() + "_writer";
        database.execute("""
                CREATE ROLE %1$s LOGIN PASSWORD 'writer';
                GRANT USAGE ON SCHEMA outbox TO %1$s;
                GRANT INSERT, SELECT (id, aggregate_version) ON outbox.events TO %1$s""".formatted(role));
        this.writer = database.as(role, "writer");
    }

    @Test
    void documentedGrantsSufficeForEveryWayToAppend() throws Exception {
        try (Connection connection = begin(writer)) {
            OUTBOX.append(connection, order(1).id(UUID.randomUUID()));
            OUTBOX.append(connection, Collections.nCopies(99, order(1)));
            connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn(
                            "COPY outbox.events (source, aggregate_type, aggregate_id, type, payload) FROM STDIN",
                            new StringReader("/orders\torder\t1\tt\t{}\n".repeat(500)));
            connection.commit();

            assertThatThrownBy(() -> OUTBOX.append(connection, order(1).expectedVersion(0)))
                    .isInstanceOf(VersionConflictException.class)
                    .hasNoSuppressedExceptions();
        }
        assertThat(versions(database, "1")).isEqualTo(range(1, 600));
    }

    @Test
    void suppliedVersionTransactionAndPositionAreReplaced() throws Exception {
        String transaction;
        try (Connection connection = begin(writer)) {
            connection.setSavepoint();
            execute(connection, """
                    INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type,
                                               aggregate_version, transaction_id, position)
                    VALUES ('/orders', 'order', '1', 't', 99, '3', 99)""");
            ResultSet current = connection.createStatement().executeQuery("SELECT pg_current_xact_id()");
            current.next();
            transaction = current.getString(1);
            connection.commit();
        }
        assertThat(database.value(
                        String.class,
                        "SELECT concat_ws(' ', aggregate_version, position, transaction_id) FROM outbox.events"))
                .isEqualTo("1 1 " + transaction);
    }

    @Test
    void writerCannotReachTheVersionsAnyOtherWay() {
        writer.execute(insertMany("1", 1));
        for (String sql : List.of(
                "UPDATE outbox.events SET aggregate_version = 9",
                "UPDATE outbox.aggregates SET version = 9",
                "SELECT setval('outbox.positions', 1)",
                "SELECT outbox.take_pending_version(NULL)",
                "SELECT outbox.is_id_taken(NULL)",
                "CREATE TEMP TABLE t (); CREATE TRIGGER t BEFORE INSERT ON t EXECUTE FUNCTION outbox.stamp_event()",
                "CREATE TEMP TABLE t (); CREATE TRIGGER t AFTER INSERT ON t"
                        + " EXECUTE FUNCTION outbox.settle_pending_versions()")) {
            assertThatThrownBy(() -> writer.execute(sql)).as(sql).rootCause().hasMessageContaining("permission denied");
        }
    }

    @Test
    void writersOwnFunctionsDoNotStandInForTheTriggers() throws Exception {
        database.execute("CREATE SCHEMA own AUTHORIZATION " + writer.user());
        writer.execute("""
                CREATE FUNCTION own.pg_current_xact_id() RETURNS xid8 LANGUAGE sql RETURN '3'::xid8;
                SET search_path = own, pg_catalog;
                """ + insertMany("1", 1));

        assertThat(database.value(String.class, "SELECT transaction_id FROM outbox.events"))
                .isNotEqualTo("3");
    }
}

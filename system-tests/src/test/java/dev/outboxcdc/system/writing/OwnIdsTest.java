package dev.outboxcdc.system.writing;

import static dev.outboxcdc.system.writing.Events.OUTBOX;
import static dev.outboxcdc.system.writing.Events.insertMany;
import static dev.outboxcdc.system.writing.Events.order;
import static dev.outboxcdc.system.writing.Events.range;
import static dev.outboxcdc.system.writing.Events.versions;
import static dev.outboxcdc.system.writing.Transactions.awaitBlocked;
import static dev.outboxcdc.system.writing.Transactions.begin;
import static dev.outboxcdc.system.writing.Transactions.execute;
import static dev.outboxcdc.system.writing.Transactions.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.util.UUID;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(OutboxExtension.class)
class OwnIdsTest {

    private static final UUID ID = UUID.fromString("00000000-0000-4000-8000-000000000001");

    private final TestDatabase database;

    OwnIdsTest(TestDatabase database) {
        this.database = database.migrate();
    }

    private static String insertOnce(String order, int copies) {
        return """
                INSERT INTO outbox.events (id, source, aggregate_type, aggregate_id, type)
                SELECT '%s', '/orders', 'order', '%s', 't' FROM generate_series(1, %d)
                ON CONFLICT DO NOTHING""".formatted(ID, order, copies);
    }

    @Test
    void repeatedIdUsesUpNoVersion() {
        database.execute(insertOnce("1", 3));
        database.execute(insertOnce("1", 1));
        database.execute(insertOnce("2", 1));
        database.execute(insertMany("1", 1) + ";" + insertMany("2", 1));

        assertThat(versions(database, "1")).containsExactly(1L, 2L);
        assertThat(versions(database, "2")).containsExactly(1L);
    }

    @ParameterizedTest
    @CsvSource({"1, COMMIT, 2", "2, COMMIT, 1", "1, ROLLBACK, 2", "2, ROLLBACK, 2"})
    void raceForOneIdUsesUpNoVersion(String secondOrder, String firstEnds, long events) throws Exception {
        try (Connection first = begin(database)) {
            execute(first, insertOnce("1", 1));
            Future<?> second = inBackground(() -> {
                database.execute(insertOnce(secondOrder, 1) + ";" + insertMany(secondOrder, 1));
                return null;
            });
            awaitBlocked(database, 1);
            execute(first, firstEnds);
            second.get();
        }
        assertThat(versions(database, secondOrder)).isEqualTo(range(1, events));
    }

    @Test
    void idThatAPurgeFreesMeanwhileGetsTheNextVersion() throws Exception {
        database.execute(insertOnce("1", 1));
        try (Connection purge = begin(database)) {
            execute(purge, "DELETE FROM outbox.events");
            Future<?> writer = inBackground(() -> {
                database.execute(insertOnce("1", 1));
                return null;
            });
            awaitBlocked(database, 1);
            purge.commit();
            writer.get();
        }
        assertThat(versions(database, "1")).containsExactly(2L);
    }

    @Test
    void appendKeepsAnOwnIdAndRefusesItsRepeat() throws Exception {
        try (Connection connection = begin(database)) {
            assertThat(OUTBOX.append(connection, order(1).id(ID))).isEqualTo(new AppendedEvent(ID, 1));

            assertThatThrownBy(() -> OUTBOX.append(connection, order(1).id(ID))).hasMessageContaining(ID.toString());
        }
    }
}

package dev.outboxcdc.system.writing;

import static dev.outboxcdc.system.writing.Events.OUTBOX;
import static dev.outboxcdc.system.writing.Events.order;
import static dev.outboxcdc.system.writing.Events.range;
import static dev.outboxcdc.system.writing.Events.versions;
import static dev.outboxcdc.system.writing.Transactions.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.LocalPgBouncer;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.postgresql.ds.PGSimpleDataSource;

@Tag("long")
@ExtendWith(OutboxExtension.class)
class PoolerTest {

    @Test
    void versionsHoldThroughATransactionPooler(TestDatabase database) throws Exception {
        try (LocalPgBouncer pooler = LocalPgBouncer.start(database.migrate(), 3)) {
            PGSimpleDataSource pooled = (PGSimpleDataSource) pooler.database().dataSource();
            pooled.setPrepareThreshold(0);
            List<Future<Void>> writers = Stream.generate(() -> inBackground(() -> write(pooled)))
                    .limit(8)
                    .toList();
            for (Future<Void> writer : writers) {
                writer.get();
            }
        }
        assertThat(versions(database, "1")).isEqualTo(range(1, 8 * 10 * 31));
    }

    private static Void write(PGSimpleDataSource pooled) throws SQLException {
        try (Connection connection = pooled.getConnection()) {
            connection.setAutoCommit(false);
            for (int transaction = 0; transaction < 10; transaction++) {
                OUTBOX.append(connection, order(1).id(UUID.randomUUID()).json("{}"));
                OUTBOX.append(connection, Collections.nCopies(30, order(1)));
                connection.commit();
            }
        }
        return null;
    }
}

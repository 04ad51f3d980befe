package dev.outboxcdc.system.writing;

import static dev.outboxcdc.system.writing.Events.OUTBOX;
import static dev.outboxcdc.system.writing.Events.order;
import static dev.outboxcdc.system.writing.Events.range;
import static dev.outboxcdc.system.writing.Events.versions;
import static dev.outboxcdc.system.writing.Transactions.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

@Tag("long")
@ExtendWith(OutboxExtension.class)
class PoolerTest {

    @Test
    void versionsHoldThroughATransactionPooler(TestDatabase database, @TempDir Path folder) throws Exception {
        PGSimpleDataSource pooled = (PGSimpleDataSource) database.migrate().dataSource();
        pooled.setPrepareThreshold(0); // PgBouncer keeps prepared statements only from version 1.21 on.
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            pooled.setPortNumbers(new int[] {free.getLocalPort()});
        }
        Process pooler = startPgBouncer(database, pooled.getPortNumbers()[0], folder);
        try {
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .untilAsserted(() -> pooled.getConnection().close());
            List<Future<Void>> writers = Stream.generate(() -> inBackground(() -> write(pooled)))
                    .limit(8)
                    .toList();
            for (Future<Void> writer : writers) {
                writer.get();
            }
        } finally {
            pooler.destroyForcibly().waitFor();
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

    private static Process startPgBouncer(TestDatabase database, int port, Path folder) throws IOException {
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                * = host=%s port=%d user=%s password=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                default_pool_size = 3
                ignore_startup_parameters = extra_float_digits
                %s
                """.formatted(
                        database.server().host(),
                        database.server().port(),
                        database.user(),
                        database.password(),
                        port,
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        return new ProcessBuilder("pgbouncer", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("pgbouncer.log").toFile())
                .start();
    }
}

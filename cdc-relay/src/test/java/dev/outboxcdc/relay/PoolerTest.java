package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.awaitLeading;
import static dev.outboxcdc.relay.RelayFixture.awaitProblem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Behind PgBouncer in transaction mode. */
@Tag("long")
@ExtendWith(OutboxExtension.class)
class PoolerTest {

    private Process pooler;
    private String pooledUrl;

    @BeforeEach
    void startPooler(TestDatabase database, @TempDir Path folder) throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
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
                server_round_robin = 1
                %s
                """.formatted(
                        database.server().host(),
                        database.server().port(),
                        database.user(),
                        database.password(),
                        port,
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        pooler = new ProcessBuilder("pgbouncer", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("pgbouncer.log").toFile())
                .start();
        pooledUrl = "postgres://127.0.0.1:" + port + "/" + database.name();
    }

    @AfterEach
    void stopPooler() throws InterruptedException {
        pooler.destroyForcibly().waitFor();
    }

    @ParameterizedTest
    @EnumSource
    void bothModesWorkThroughItIfTheStreamHasAUrlOfItsOwn(RelayMode mode, TestDatabase database, TestTopics topics)
            throws Exception {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            RelayConfig.Builder config = outbox.config(mode).databaseUrl(pooledUrl);
            if (mode == RelayMode.WAL) {
                config.replicationUrl(database.jdbcUrl());
            }
            try (Writers writers = new Writers(database)) {
                Relay first = outbox.lead(config);
                Relay second = outbox.start(config);
                writers.awaitMoreCommits(200);
                first.close();
                awaitLeading(second);
                writers.awaitMoreCommits(200);
            }

            outbox.awaitCheckpoint();
            outbox.check().await();
        }
    }

    @Test
    void aPoolerThatRefusesTheStreamPointsToTheReplicationUrl(TestDatabase database, TestTopics topics)
            throws IOException {
        String version = new String(
                new ProcessBuilder("pgbouncer", "--version")
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
        assumeTrue(
                version.matches("(?s)PgBouncer 1\\.(1\\d|2[0-2])\\..*"), "From 1.23 on, it passes the stream through");
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            try (Relay relay = outbox.start(outbox.config(RelayMode.WAL).databaseUrl(pooledUrl))) {
                awaitProblem(relay, "pooler", "outbox.database.replication-url");
                outbox.write(10);
            }
            outbox.lead(outbox.config(RelayMode.WAL).databaseUrl(pooledUrl).replicationUrl(database.jdbcUrl()));

            outbox.check().await();
        }
    }
}

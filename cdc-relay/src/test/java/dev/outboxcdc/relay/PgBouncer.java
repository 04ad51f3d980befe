package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** PgBouncer in transaction mode, in front of a test's server. */
final class PgBouncer implements AutoCloseable {

    private final Path settings;
    private final int port;
    private final Process process;
    private TestDatabase database;

    PgBouncer(TestDatabase database, Path folder) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        // It does not run as root, and reads its settings again as another user.
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        settings = folder.resolve("pgbouncer.ini");
        pointAt(database);
        Path log = folder.resolve("pgbouncer.log");
        process = new ProcessBuilder("pgbouncer", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        awaitLog("process up");
    }

    String url() {
        return "postgres://127.0.0.1:" + port + "/" + database.name();
    }

    /** Lets go of the server, and keeps its clients waiting. */
    void pause() throws IOException, InterruptedException {
        RelayProcess.signal(process.pid(), "USR1");
        await().until(() -> database.value(
                        Long.class, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'outbox-cdc'")
                == 0);
    }

    void resumeOn(TestDatabase next) throws IOException, InterruptedException {
        pointAt(next);
        RelayProcess.signal(process.pid(), "HUP");
        awaitLog("re-reading config");
        RelayProcess.signal(process.pid(), "USR2");
    }

    @Override
    public void close() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    private void awaitLog(String words) {
        await().untilAsserted(() ->
                assertThat(settings.resolveSibling("pgbouncer.log")).content().contains(words));
    }

    private void pointAt(TestDatabase next) throws IOException {
        database = next;
        Files.writeString(settings, """
                [databases]
                %s = host=%s port=%d user=%s password=%s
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
                        next.name(),
                        next.server().host(),
                        next.server().port(),
                        next.user(),
                        next.password(),
                        port,
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    }
}

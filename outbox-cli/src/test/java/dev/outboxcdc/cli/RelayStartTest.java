package dev.outboxcdc.cli;

import static dev.outboxcdc.cli.Shell.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.LocalKafka;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RelayStartTest extends Pipeline {

    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    @TempDir
    Path folder;

    RelayStartTest(TestDatabase database, TestTopics topics) {
        super(database, topics);
    }

    @Test
    void refusesWhatWaitingCannotMend() {
        Shell relay = shell.with(topics);

        assertThat(relay.with("OUTBOX_SCHEMA", "other").run("relay").problem()).contains("outbox migrate");
        assertThat(relay.with("OUTBOX_DATABASE_PASSWORD", "hunter2")
                        .run("relay")
                        .problem())
                .contains("password")
                .doesNotContain("hunter2");
        assertThat(relay.with("OUTBOX_DATABASE_PASSWORD", "").run("relay").problem())
                .contains("password");
        assertThat(relay.with(
                                "OUTBOX_DATABASE_URL",
                                database.server().database("missing").jdbcUrl())
                        .run("relay")
                        .problem())
                .contains("does not exist");
    }

    @Test
    void aTakenPortIsOneMessageAndNoRelayHasRun() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(taken.getLocalPort());

            assertThat(shell.with(topics)
                            .with("OUTBOX_HTTP_PORT", port)
                            .run("relay")
                            .problem())
                    .contains(port, "OUTBOX_HTTP_PORT");
            assertThat(shell.run("status").out()).contains("No relay has ever run");
        }
    }

    @Test
    void aMalformedKafkaLoginIsRefusedWithoutQuotingIt() throws IOException {
        Shell.Result result = shell.with(topics).run("relay", "--config", loginFile("password=a hunter2"));

        assertThat(result.status()).isNotZero();
        assertThat(result.out() + result.err()).contains("sasl.jaas.config").doesNotContain("hunter2");
    }

    @Test
    @Tag("long")
    void refusesAWrongKafkaPassword() throws IOException {
        try (LocalKafka kafka = LocalKafka.builder()
                .setting(
                        "listener.security.protocol.map", "CLIENT:SASL_PLAINTEXT,DIRECT:PLAINTEXT,CONTROLLER:PLAINTEXT")
                .setting("sasl.enabled.mechanisms", "PLAIN")
                .setting("listener.name.client.plain.sasl.jaas.config", LOGIN + "user_relay=\"secret\";")
                .start()) {
            Shell relay = shell.with("OUTBOX_KAFKA_BOOTSTRAP_SERVERS", kafka.bootstrapServers());

            assertThat(relay.run("relay", "--config", loginFile("username=relay password=hunter2"))
                            .problem())
                    .contains("Kafka refuses")
                    .doesNotContain("hunter2");
            try (Shell.Job admitted = relay.start("relay", "--config", loginFile("username=relay password=secret"))) {
                await().until(() -> shell.run("status").status() == 0);
                assertThat(admitted.stop().status()).isZero();
            }
        }
    }

    @Test
    @Tag("long")
    void refusesToStreamFromAServerWithoutLogicalWal() {
        try (LocalPostgres server =
                LocalPostgres.builder().setting("wal_level", "replica").start()) {
            Shell relay = Shell.on(server.createDatabase()).with(topics);
            relay.run("migrate").text();

            assertThat(relay.run("relay").problem()).contains("wal_level is replica", "OUTBOX_RELAY_MODE=poll");
        }
    }

    private String loginFile(String credentials) throws IOException {
        return Files.writeString(folder.resolve("sasl.conf"), """
                        outbox.kafka.properties {
                          security.protocol = SASL_PLAINTEXT, sasl.mechanism = PLAIN, sasl.jaas.config = "%s%s;"
                        }""".formatted(LOGIN, credentials))
                .toString();
    }
}

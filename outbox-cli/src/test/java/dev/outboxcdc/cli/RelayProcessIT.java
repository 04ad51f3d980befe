package dev.outboxcdc.cli;

import static dev.outboxcdc.cli.Shell.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RelayProcessIT extends Pipeline {

    RelayProcessIT(TestDatabase database, TestTopics topics) {
        super(database, topics);
    }

    @Test
    void waitsForItsDatabasePublishesAndStopsCleanlyOnSigterm() throws Exception {
        try (TcpProxy proxy = database.server().newProxy()) {
            proxy.dropAll();
            try (Launched relay = relay(impatientVia(proxy).with(topics))) {
                assertThat(relay.get("/health/live").statusCode()).isEqualTo(200);
                assertThat(relay.get("/health/ready").statusCode()).isEqualTo(503);
                proxy.heal();
                await().until(() -> relay.get("/health/ready").statusCode() == 200);
                write("42", "{}");

                assertThat(DeliveryCheck.of(database, topics).await().events()).isOne();
                assertThat(relay.get("/metrics").body()).contains("outbox_relay_", "outbox_oldest_unsent_age_seconds");
                assertThat(relay.process().info().command()).get().asString().endsWith("/java");

                relay.process().destroy();
                assertThat(relay.awaitExit()).isZero();
                assertThat(relay.out()).isEmpty();
                assertThat(relay.err()).doesNotContain("Exception");
                assertThat(shell.run("status").out()).contains("No relay is running", "Stopped");
            }
        }
    }

    @Test
    @Tag("long")
    void waitsForABrokerThatDoesNotAnswerAndStillStopsOnASignal() throws Exception {
        try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Launched relay =
                        relay(shell.with("OUTBOX_KAFKA_BOOTSTRAP_SERVERS", "127.0.0.1:" + mute.getLocalPort()))) {
            write("42", "{}");
            await().until(() -> relay.err().contains("Waiting for it"));
            assertThat(relay.get("/health/live").statusCode()).isEqualTo(200);
            assertThat(relay.get("/health/ready").statusCode()).isEqualTo(503);

            relay.process().destroy();
            assertThat(relay.awaitExit()).isZero();
        }
    }

    private static Launched relay(Shell shell) throws Exception {
        return new Launched(Launched.LAUNCHER, shell.environment(), "relay");
    }
}

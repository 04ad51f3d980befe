package dev.outboxcdc.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OutboxExtension.class)
class RelayProcessIT {

    @Test
    void migratesPublishesAndStopsCleanlyOnSigterm(TestDatabase database, TestTopics topics) throws Exception {
        Map<String, String> environment = Map.of(
                "OUTBOX_DATABASE_URL", database.jdbcUrl(),
                "OUTBOX_DATABASE_USER", database.user(),
                "OUTBOX_DATABASE_PASSWORD", database.password(),
                "OUTBOX_KAFKA_BOOTSTRAP_SERVERS", topics.bootstrapServers(),
                "OUTBOX_HTTP_PORT", "0");
        try (Launched migrate = new Launched(Launched.LAUNCHER, environment, "migrate")) {
            assertThat(migrate.awaitExit()).as(migrate.err()).isZero();
        }
        try (Launched relay = new Launched(Launched.LAUNCHER, environment, "relay")) {
            await().atMost(Launched.PATIENCE)
                    .until(() -> relay.get("/health/ready").statusCode() == 200);
            database.execute(
                    "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload, topic)"
                            + " VALUES ('/orders', 'order', '42', 'order.created.v1', '{}', ?)",
                    topics.name("order"));
            assertThat(DeliveryCheck.of(database, topics).await().events()).isOne();
            assertThat(relay.get("/health/live").statusCode()).isEqualTo(200);
            assertThat(relay.get("/metrics").body()).contains("outbox_relay_");

            relay.process().destroy();
            assertThat(relay.awaitExit()).isZero();
            assertThat(relay.out()).isEmpty();
        }
    }
}

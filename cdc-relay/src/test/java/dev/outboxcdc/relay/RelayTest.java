package dev.outboxcdc.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OutboxExtension.class)
class RelayTest {

    private static final String INSERT = """
            INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, payload)
            SELECT '/orders', 'order', n % 7, 'order.created.v1', json_build_object('n', n) FROM generate_series(1, ?) n""";

    @Test
    void deliversWhatWasWrittenBeforeAndAfterItsFirstStart(TestDatabase database, TestTopics topics) {
        database.migrate().execute(INSERT, 5_000);
        RelayConfig config = RelayConfig.builder()
                .databaseUrl(database.jdbcUrl())
                .credentials(database.user(), database.password())
                .bootstrapServers(topics.bootstrapServers())
                .topicTemplate(topics.template())
                .build();

        try (Relay relay = Relay.create(config)) {
            relay.start();
            org.awaitility.Awaitility.await()
                    .atMost(Duration.ofSeconds(20))
                    .until(() -> relay.state().phase() == RelayState.Phase.STREAMING);
            database.execute(INSERT, 5_000);

            assertThat(DeliveryCheck.of(database, topics).await().events()).isEqualTo(10_000);
        }
    }
}

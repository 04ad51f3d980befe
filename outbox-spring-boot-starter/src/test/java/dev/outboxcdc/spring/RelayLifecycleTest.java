package dev.outboxcdc.spring;

import static dev.outboxcdc.spring.Applications.PATIENTLY;
import static dev.outboxcdc.spring.Applications.credited;
import static dev.outboxcdc.spring.Applications.health;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayState;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutboxExtension.class)
class RelayLifecycleTest {

    @Test
    void relayStartsStopsAndStartsAgainWithTheApplication(TestDatabase database, TestTopics topics) {
        withRelay(database, topics).withBean(SimpleMeterRegistry.class).run(context -> {
            awaitStreaming(context);

            context.stop();
            assertThat(health(context, "relay").getStatus()).isEqualTo(Status.DOWN);
            context.getBean(TransactionTemplate.class)
                    .execute(status -> context.getBean(OutboxTemplate.class).append(credited()));
            context.start();

            awaitStreaming(context);
            assertThat(DeliveryCheck.of(database, topics).await().events()).isEqualTo(1);
            MeterRegistry meters = context.getBean(MeterRegistry.class);
            assertThat(meters.get("outbox.writer.events").counter().count()).isEqualTo(1);
            assertThat(meters.get("outbox.relay.leader").gauge().value()).isEqualTo(1);
            PATIENTLY.until(() -> meters.get("outbox.status.up").gauge().value() == 1);
        });

        PATIENTLY.until(() ->
                database.value(Long.class, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
                        == 1);
    }

    @Test
    void missingTablesAreReportedAndNotCreated(TestDatabase database, TestTopics topics) {
        withRelay(database, topics).withPropertyValues("outbox.schema=absent").run(context -> {
            PATIENTLY.untilAsserted(
                    () -> assertThat(health(context, "relay").getDetails().get("detail"))
                            .asString()
                            .contains("tables are missing"));

            assertThat(health(context, "relay").getStatus()).isEqualTo(Status.DOWN);
            assertThat(database.value(Boolean.class, "SELECT to_regnamespace('absent') IS NULL"))
                    .isTrue();
        });
    }

    @Test
    void serviceWithBothSwitchedOffHasNoHealthComponent(TestDatabase database) {
        Applications.withJdbc(database)
                .withPropertyValues("outbox.inbox.enabled=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(Monitored.class)
                        .doesNotHaveBean(CompositeHealthContributor.class));
    }

    private static ApplicationContextRunner withRelay(TestDatabase database, TestTopics topics) {
        return Applications.withJdbc(database)
                .withPropertyValues(
                        "outbox.relay.enabled=true",
                        "outbox.relay.checkpoint-interval=50ms",
                        "outbox.topics.template=" + topics.template(),
                        "outbox.topics.partitions=1",
                        "spring.kafka.bootstrap-servers=" + topics.bootstrapServers());
    }

    private static void awaitStreaming(ApplicationContext context) {
        PATIENTLY.untilAsserted(() -> {
            assertThat(health(context, "relay").getDetails()).containsEntry("phase", RelayState.Phase.STREAMING);
            assertThat(health(context, "relay").getStatus()).isEqualTo(Status.UP);
        });
    }
}

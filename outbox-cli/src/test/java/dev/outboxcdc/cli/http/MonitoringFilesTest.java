package dev.outboxcdc.cli.http;

import static dev.outboxcdc.cli.http.ServedRelay.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.inbox.Inbox;
import dev.outboxcdc.inbox.InboxSchema;
import dev.outboxcdc.relay.operations.OutboxMetrics;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Holds the alert rules, the dashboard and their manual against what the product really reports. */
class MonitoringFilesTest {

    private static final Path ROOT = Path.of(System.getProperty("project.root"));
    private static final Path ALERTS = ROOT.resolve("monitoring/alerts.yml");
    private static final Path ALERT_TESTS = ROOT.resolve("monitoring/alerts-test.yml");
    private static final Path DASHBOARD = ROOT.resolve("monitoring/dashboard.json");
    private static final Path MANUAL = ROOT.resolve("docs/operations.md");

    @Test
    @ExtendWith(OutboxExtension.class)
    void everyMetricAndLabelInUseIsOnTheEndpointAndEveryMetricIsInTheManual(TestDatabase database, TestTopics topics)
            throws Exception {
        String scrape = scrapeWriterRelayAndInbox(database, topics);
        List<String> metrics = matches("(?m)^(outbox_\\w+)", scrape);

        for (Path file : List.of(ALERTS, DASHBOARD)) {
            String queries = Files.readString(file).replace("\\\"", "\"");
            assertThat(matches("(outbox_\\w+)", queries)).isNotEmpty().isSubsetOf(metrics);
            assertThat(matches("(\\w+!?=\"\\w+\")", queries))
                    .isNotEmpty()
                    .allSatisfy(label -> assertThat(scrape).contains(label.replace("!=", "=")));
            assertThat(matches("(\\w+)", String.join(",", matches("\\b(?:by|on) \\(([^)]+)\\)", queries))))
                    .isNotEmpty()
                    .isSubsetOf(matches("(\\w+)=", scrape + " job= instance="));
        }
        // The inbox's metrics have their own page.
        assertThat(matches("(?m)^\\| `(outbox_\\w+)`", Files.readString(MANUAL)))
                .containsExactlyInAnyOrderElementsOf(matches("# TYPE (outbox_(?!inbox)\\w+)(?<!_max) ", scrape));
    }

    @Test
    void everyAlertHasARunbookAndATestInWhichItFires() throws IOException {
        String rules = Files.readString(ALERTS);
        List<String> alerts = matches("alert: (\\w+)", rules);

        assertThat(matches("(?m)^### (Outbox\\w+)$", Files.readString(MANUAL)))
                .isNotEmpty()
                .isEqualTo(alerts);
        assertThat(matches("operations.md#(\\w+)", rules))
                .isEqualTo(alerts.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .toList());
        assertThat(matches("alertname: (\\w+)\\s+exp_alerts:", Files.readString(ALERT_TESTS)))
                .hasSameElementsAs(alerts);
    }

    @Test
    @Tag("long")
    void theAlertsFireWhenTheyShould() throws Exception {
        promtool("check", "rules", ALERTS.toString());
        promtool("test", "rules", ALERT_TESTS.toString());
    }

    @Test
    @Tag("long")
    void theDashboardsQueriesAreValid(@TempDir Path folder) throws Exception {
        String rules = new ObjectMapper()
                .readTree(DASHBOARD.toFile()).findValues("expr").stream()
                        .map(query -> "{record: panel, expr: " + query + "}")
                        .distinct()
                        .collect(joining(", ", "groups: [{name: panels, rules: [", "]}]"));
        Path file = Files.writeString(folder.resolve("panels.yml"), rules.replace("$__rate_interval", "1m"));

        promtool("check", "rules", "--lint=none", file.toString());
    }

    private static String scrapeWriterRelayAndInbox(TestDatabase database, TestTopics topics) throws Exception {
        topics.create("order", 1, Map.of("max.message.bytes", "1000"));
        InboxSchema.DEFAULT.migrations().forEach(migration -> database.execute(migration.sql()));
        try (ServedRelay served = new ServedRelay(database, topics, "").lead();
                OutboxMetrics gauges = new OutboxMetrics(served.config());
                Connection connection = database.connect();
                Inbox inbox = Inbox.builder(
                                "stock", database.dataSource(), Map.of("bootstrap.servers", topics.bootstrapServers()))
                        .topics(topics.name("order"))
                        .onOtherTypes((event, transaction) -> {})
                        .meterRegistry(served.registry())
                        .build()) {
            gauges.bindTo(served.registry());
            inbox.start();
            // The relay's error counter appears with the first refusal.
            OutboxEvent tooLarge =
                    OutboxEvent.ofType("order.placed.v1").about("order", "1").bytes(new byte[2_000]);
            connection.setAutoCommit(false);
            Outbox.builder("/shop").meterRegistry(served.registry()).build().append(connection, tooLarge);
            connection.commit();
            return await().until(() -> served.get("/metrics").body(), text -> text.contains("outbox_relay_errors"));
        }
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static void promtool(String... arguments) throws IOException, InterruptedException {
        ProcessBuilder command = new ProcessBuilder("promtool").redirectErrorStream(true);
        command.command().addAll(List.of(arguments));
        Process process = command.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}

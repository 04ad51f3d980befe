package dev.outboxcdc.cli;

import static dev.outboxcdc.cli.Shell.ESCAPES;
import static dev.outboxcdc.cli.Shell.ESCAPES_AS_TEXT;
import static dev.outboxcdc.cli.Shell.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OperationsTest extends Pipeline {

    OperationsTest(TestDatabase database, TestTopics topics) {
        super(database, topics);
    }

    @Test
    void statusIsTrueWhileNoRelayRunsAndSaysSo() {
        write("42", "{}");
        Shell.Result result = shell.run("status", "--json");

        assertThat(result.status()).isOne();
        assertThat(result.json().get("checkpointLsn").isNull()).isTrue();
        assertThat(result.json().get("oldestUnsentAgeSeconds").doubleValue()).isPositive();
        assertThat(result.json().get("parkedEvents").isInt()).isTrue();
        assertThat(shell.run("status").out())
                .contains("PROBLEM: No relay has ever run")
                .containsPattern("Backlog +1 event");
    }

    @Test
    void watchingOutlastsAnOutage() {
        try (TcpProxy proxy = database.server().newProxy()) {
            proxy.dropAll();
            try (Shell.Job watch = impatientVia(proxy).start("status", "--watch", "--json")) {
                await().until(() -> watch.err().contains("Cannot connect"));
                proxy.heal();
                await().until(() -> watch.out().contains("checkpointLsn"));

                assertThat(watch.stop().status()).isZero();
            }
        }
    }

    @Test
    void anOffsetFromStatusCanBeReplayedAlsoOnceTheSlotIsDropped() {
        Shell.Job relay = startRelay("wal");
        await().until(() -> shell.run("status").out().matches("(?s)OK.*slot outbox_\\d+, active.*"));
        String lsn = shell.run("status", "--json").json().get("checkpointLsn").asText();
        write("1", "{}");
        String second = write("2", "{}");
        awaitNoBacklog();
        assertThat(shell.run("slot", "drop").problem()).contains("relay");
        assertThat(relay.stop().text()).isEmpty();
        shell.run("slot", "drop").text();

        assertThat(shell.run("checkpoints", "--json").json().findValuesAsText("lsn"))
                .contains(lsn);
        assertThat(shell.run("replay", "--from-lsn", lsn, "--dry-run").text()).startsWith("Would send 2 events.");
        assertThat(shell.run("replay", "--from-lsn", lsn, "--reason", "x").wrongUse())
                .contains("OUTBOX_KAFKA_BOOTSTRAP_SERVERS");
        assertThat(shell.run("replay", "--from-lsn", "16B3748", "--dry-run").wrongUse())
                .contains("16B3748");
        assertThat(shell.run("replay", "--from-lsn", "FF/0", "--dry-run").problem())
                .contains("FF/0");
        assertThat(shell.with(topics)
                        .run("replay", "--from-lsn", lsn, "--reason", ESCAPES)
                        .text())
                .startsWith("Sent 2 events.");
        assertThat(topics.records("order")).hasSize(4);

        shell.with(topics)
                .run(
                        "replay",
                        "--from-lsn",
                        lsn,
                        "--aggregate",
                        "order",
                        "2",
                        "--to-topic",
                        topics.name("copy"),
                        "--reason",
                        "@copy")
                .text();
        assertThat(topics.records("copy"))
                .singleElement()
                .satisfies(record -> assertThat(
                                record.headers().lastHeader("ce_id").value())
                        .asString()
                        .isEqualTo(second));

        assertThat(shell.run("purge", "--json").json().get("events").asLong()).isZero();
        assertThat(shell.run("audit").text()).contains("slot drop", "@copy", ESCAPES_AS_TEXT);
        assertThat(shell.run("audit", "--json").json().findValuesAsText("reason"))
                .contains(ESCAPES);
    }

    @Test
    void verifyFindsAndRepairsALostTopic() throws Exception {
        String lost = write("42", "{}");
        Shell.Job relay = startRelay("poll");
        awaitNoBacklog();
        relay.stop();
        assertThat(shell.with(topics).run("verify").text()).startsWith("OK: checked 1 event on 1 topic.");
        topics.kafka().admin().deleteTopics(List.of(topics.name("order"))).all().get();

        await().until(() -> shell.with(topics).run("verify").status() == 1);
        assertThat(shell.with(topics).run("verify").out()).containsPattern("missing +" + lost);
        assertThat(shell.with(topics).run("verify", "--repair").text()).containsPattern("Sent again +1");
        assertThat(topics.records("order")).hasSize(1);
    }

    @Test
    void doctorPrintsARemedyAndFailsOnAProblem() {
        assertThat(shell.with(topics).run("doctor").text()).contains("0 problems");
        Shell.Result unmigrated =
                shell.with(topics).with("OUTBOX_SCHEMA", "other").run("doctor");

        assertThat(unmigrated.status()).isOne();
        assertThat(unmigrated.out()).contains("PROBLEM", "Remedy:", "outbox migrate");
    }

    @Test
    void anErasureShowsInTheStoriesOfEventAndAggregate() {
        String id = write("-42", "{\"name\": \"private\"}");
        assertThat(shell.run("event", id).text())
                .containsPattern("State +unsent")
                .doesNotContain("private");

        shell.run("erase", "--reason", "Asked to", "order", "--", "-42").text();

        assertThat(shell.run("event", id, "--json").json().at("/event/erased").asBoolean())
                .isTrue();
        assertThat(shell.run("aggregate", "order", "--", "-42").text())
                .contains("at version 1", id, "erased", "Asked to");
        assertThat(shell.run("aggregate", "order", "43").problem()).contains("no aggregate order 43");
    }

    @Test
    void aParkedEventCanBeSeenRetriedAndDiscarded() {
        topics.create("order", 1, Map.of("max.message.bytes", "1000"));
        String large = write("4\u202e2", '"' + "x".repeat(2000) + '"');
        String behind = write("4\u202e2", "{}");
        startRelay("poll");
        await().until(() ->
                shell.run("status", "--json").json().get("parkedEvents").asInt() == 2);

        assertThat(shell.run("status").out()).contains(topics.name("order"), "too large");
        assertThat(shell.run("parked", "list").text()).contains(large, behind, "order 4\\u202e2");
        assertThat(shell.run("parked", "show", behind).text()).containsPattern("Waits for +" + large);
        Shell.Result firstPage = shell.run("parked", "list", "--limit", "1", "--json");
        String position = firstPage.json().get(0).get("position").asText();
        assertThat(firstPage.err()).contains("--after " + position);
        JsonNode secondPage =
                shell.run("parked", "list", "--after", position, "--json").json();
        assertThat(secondPage)
                .singleElement()
                .satisfies(event -> assertThat(event.get("id").asText()).isEqualTo(behind));

        assertThat(shell.run("parked", "retry", "--all", "--reason", "Try", "--json")
                        .json()
                        .get("events")
                        .asInt())
                .isOne();
        shell.run("parked", "discard", large, "--reason", "Too large").text();
        await().until(() -> shell.run("parked", "list", "--json").json().isEmpty());

        assertThat(topics.records("order")).hasSize(2);
        assertThat(shell.run("parked", "show", large).problem()).contains("is not parked");
    }
}

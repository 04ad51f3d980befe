package dev.outboxcdc.cli.http;

import static dev.outboxcdc.cli.http.ServedRelay.TOKEN;
import static dev.outboxcdc.cli.http.ServedRelay.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.Keys.ARROW_LEFT;
import static org.openqa.selenium.Keys.ENTER;
import static org.openqa.selenium.Keys.ESCAPE;

import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("long")
@ExtendWith(OutboxExtension.class)
class ConsoleTest {

    private static final String MARKUP = "\"><img src=x onerror=alert(1)><b>";

    private final Browser browser = new Browser();
    private ServedRelay served;

    @BeforeEach
    void serve(TestDatabase database, TestTopics topics) {
        topics.create("order", 1);
        served = new ServedRelay(database, topics, "").lead();
    }

    @AfterEach
    void noPageHasAnError() {
        try (browser) {
            served.close();
            assertThat(browser.errors()).isEmpty();
        }
    }

    @Test
    void theOverviewFollowsTheRelayFromHealthyToGone() {
        open("");
        browser.awaitText(".verdict", "Events are flowing");
        browser.awaitText("main", "Nothing is parked");
        served.park("1");
        browser.awaitText(".verdict", "needs attention");
        browser.awaitText("main", "Topic missing");
        browser.awaitText("#parked-count", "1");
        served.relay().close();
        browser.awaitText(".verdict", "Events are not flowing", "No relay is running");
        served.close();
        browser.awaitText(".verdict", "No connection to the relay");
        browser.click("a[href='#/audit']");
        browser.awaitText("[role=alert]", "The relay does not answer");
    }

    @Test
    void theChartsDrawTheTrafficAndAreReadWithKeyboardOrPointer() {
        open("");
        await().ignoreExceptions().untilAsserted(() -> {
            served.write("order", "1");
            assertThat(browser.all(".legend").get(0).getText()).matches("[1-9][0-9.]*/s published");
            assertThat(browser.all(".legend").get(1).getText()).matches("(?s)[0-9.]+ m?s median.+ p99");
            assertThat(browser.evaluate("document.querySelector('.line').getTotalLength() > 10"))
                    .isEqualTo(true);
        });
        browser.evaluate("document.querySelector('.chart svg').focus()");
        browser.type(ARROW_LEFT);
        browser.awaitText(".legend time", ":");
        browser.hover(".chart:last-child svg");
        browser.awaitText(".chart:last-child .legend time", ":");
    }

    @Test
    void aQuantileIsEstimatedWithinItsBucket() {
        open("");
        assertThat(browser.evaluate("""
                        import("./scripts/quantile.js").then(({ quantile }) => [0.25, 0.75, 0.99].map(
                          (fraction) => quantile(fraction, [{ seconds: 2, events: 5 }, { seconds: 10, events: 9 }], 10)))
                        """)).isEqualTo(List.of(1L, 7L, 10L));
    }

    @Test
    void aParkedEventIsRetriedOrDiscardedOnlyWithAReason(TestTopics topics) {
        served.park("1");
        served.park("2");
        open("#/parked");

        browser.click("[aria-label='Discard version 1 of invoice 2']");
        browser.type("Changed my mind", ESCAPE);
        browser.click("[aria-label='Discard version 1 of invoice 1']");
        browser.type(" ", ENTER);
        assertThat(browser.all("dialog input:invalid")).hasSize(1);
        browser.evaluate("new MutationObserver(() => window.said ||= toast.textContent)"
                + ".observe(toast, { childList: true })");
        browser.type("A test order", ENTER);
        await().untilAsserted(() ->
                assertThat(browser.evaluate("String(window.said)")).asString().contains("placeholder"));
        browser.click("[aria-label='Retry version 1 of invoice 2']");
        browser.type("The topic is coming", ENTER);
        await().until(() -> browser.all("dialog").isEmpty());
        // Not earlier, since the relay sends its parked events as soon as their topic exists.
        topics.create("invoice", 1);

        browser.awaitText("main", "Nothing is parked");
        assertThat(topics.records("invoice"))
                .filteredOn(record -> record.value().length > 0)
                .extracting(record -> new String(record.key(), UTF_8))
                .containsExactly("2");
        browser.click("a[href='#/audit']");
        browser.awaitText("table", "Discard", "A test order", "Retry", "The topic is coming");
    }

    @Test
    void aLongListOfParkedEventsHasPages() {
        for (int i = 0; i < 50; i++) {
            served.write("invoice", "1");
        }
        served.park("1");
        open("#/parked");
        browser.click("footer a");
        browser.awaitText("main", "version 51", "First page");
        assertThat(browser.all("[aria-label^=Discard]")).hasSize(1);
    }

    @Test
    void theSearchFindsAnEventOrAnAggregateAndExplainsAMiss() {
        UUID id = served.write("order", "42 & up");
        open("");

        search(" " + id.toString().toUpperCase() + " ");
        browser.awaitText("main", "order.changed.v1", "Published");
        search("order 42 & up");
        browser.awaitText("main", "At version 1", id.toString().substring(24));
        search("order 43");
        browser.awaitText("main", "No aggregate has this type and id");
        search(UUID.randomUUID().toString());
        browser.awaitText("main", "No event has this id");
        search("42");
        browser.awaitText("main", "type and id with a space between");
    }

    @Test
    void aDryRunCountsWhatAReplayWouldSend() throws IOException {
        await().until(() -> !served.get("/api/checkpoints").json().isEmpty());
        served.write("order", "1");
        served.write("order", "2");
        open("#/checkpoints");

        browser.click("[aria-label^='Dry run']");
        browser.awaitText("main", "would send 2 events", "outbox replay --from-lsn");
        browser.type("nonsense", ENTER);
        browser.awaitText("[role=alert]", "nonsense");
    }

    @Test
    void markupAndEscapesInIdsAndReasonsStayText() throws IOException {
        UUID id = served.park(MARKUP);
        served.post("/api/parked/retry", Map.of("id", id, "reason", MARKUP + "\u001b[2J\u202e"));

        for (String page : List.of("#/parked", "#/event?id=" + id, "#/audit")) {
            open(page);
            assertShownAsText("main");
        }
        browser.awaitText("main", "\\u001b[2J\\u202e");
        search("invoice " + MARKUP);
        browser.awaitText("main", "At version 1");
        assertShownAsText(".page-title");
        open("#/parked");
        browser.click("[aria-label^=Discard]");
        assertShownAsText("dialog");
    }

    @Test
    void aProtectedConsoleAsksForItsTokenAndKeepsItOutOfAddresses(TestDatabase database, TestTopics topics) {
        try (ServedRelay standby = new ServedRelay(database, topics, "token = " + TOKEN)) {
            standby.relay().start();
            browser.open(standby.port(), "");
            browser.awaitText("main", "Sign in");
            browser.type("not-the-token", ENTER);
            browser.awaitText("[role=alert]", "not this relay's token");
            browser.type(TOKEN, ENTER);

            browser.awaitText(".verdict", "Events are flowing", "This instance stands by");
            assertThat(browser.address()).doesNotContain(TOKEN);
            assertThat(browser.evaluate("performance.getEntries().map((entry) => entry.name).join()"))
                    .asString()
                    .contains("/api/status")
                    .doesNotContain(TOKEN);
        }
    }

    @Test
    void everyPageFitsAPhoneInTheDark() {
        UUID id = served.park("x".repeat(200));
        browser.emulate(360, "dark");
        for (String page : List.of("#/", "#/parked", "#/checkpoints", "#/event?id=" + id, "#/audit")) {
            open(page);
            await().until(() -> browser.all(".loading").isEmpty());
            assertThat(browser.evaluate("[...document.querySelectorAll('html, .scroller')]"
                            + ".every((box) => box.scrollWidth <= box.clientWidth)"))
                    .as(page)
                    .isEqualTo(true);
        }
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isEqualTo("rgb(14, 17, 23)");
    }

    private void open(String page) {
        browser.open(served.port(), page);
    }

    private void search(String text) {
        browser.type("/", text, ENTER);
    }

    private void assertShownAsText(String selector) {
        browser.awaitText(selector, MARKUP);
        assertThat(browser.all("main img, main b, dialog img, dialog b")).isEmpty();
    }
}

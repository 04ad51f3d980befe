package dev.outboxcdc.demo.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** What a visitor does after the story. It needs chromium, chromedriver, curl and kcat on the PATH. */
@Tag("long")
class VisitorIT {
    private static RunningDemo demo;

    @BeforeAll
    static void start() throws Exception {
        demo = new RunningDemo(Shell.freePorts());
        demo.awaitOutput("The demo is up");
    }

    @AfterAll
    static void stop() throws Exception {
        demo.close();
    }

    @Test
    void thePagePlacesAndCancelsOrdersAndFollowsThemLive() throws Exception {
        ChromeDriver browser = openBrowser();
        try {
            browser.get(new Endpoint(demo.ports().orders()).url());

            order(browser, "gizmo", 4);
            awaitText(browser, "article", "4 × gizmo", "CONFIRMED", "On Kafka", "Stock reserved", "Mail sent");
            browser.findElement(By.cssSelector("article button")).click();
            awaitText(browser, "article", "4 × gizmo", "CANCELLED", "Stock released");

            order(browser, "gizmo", 6);
            awaitText(browser, "article", "6 × gizmo", "REJECTED", "Not enough stock");

            order(browser, "<img src=x>", 1);
            awaitText(browser, "#problem", "sku must be");
            assertThat(browser.manage().logs().get("browser").getAll())
                    .allSatisfy(entry -> assertThat(entry.getMessage()).contains("status of 400"));
        } finally {
            browser.quit();
        }
    }

    @Test
    void theDocumentedCallsWork() throws Exception {
        assertThat(runDocumented("The order service")).contains("\"status\":\"CANCELLED\"", "\"pending\"");
        assertThat(runDocumented("The warehouse")).contains("\"available\"");
    }

    @Test
    void kafkasToolsShowKeysAndHeaders() throws Exception {
        assertThat(runDocumented("With Kafka's tools"))
                .contains("Topic: outbox.event.order", "warehouse", "LAG")
                .containsPattern("ce_type:order\\.created\\.v1.*\t([0-9a-f-]{36})\t\\{\"orderId\":\"\\1\"");
    }

    @Test
    void kcatShowsKeysAndHeaders() throws Exception {
        assertThat(runDocumented("With kcat"))
                .containsPattern("([0-9a-f-]{36})\n.*ce_type=stock\\.reserved\\.v1.*\n.*\"orderId\":\"\\1\"");
    }

    /** Runs the first shell block under a heading of the demo's page, with this demo's ports. */
    private static String runDocumented(String heading) throws Exception {
        String script = Pattern.compile("# " + heading + "\n.*?```sh\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Shell.ROOT.resolve("docs/demo.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1)
                .replace("8080", Integer.toString(demo.ports().orders()))
                .replace(":8081/", ":" + demo.ports().warehouse() + "/");
        return Shell.run(demo.environment(), script);
    }

    private static void order(ChromeDriver browser, String sku, int quantity) {
        Map.of("sku", sku, "quantity", Integer.toString(quantity)).forEach((name, value) -> {
            WebElement field = browser.findElement(By.name(name));
            field.clear();
            field.sendKeys(value);
        });
        browser.findElement(By.cssSelector("form button")).click();
    }

    private static void awaitText(ChromeDriver browser, String selector, String... texts) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> assertThat(
                                browser.findElement(By.cssSelector(selector)).getText())
                        .contains(texts));
    }

    private static ChromeDriver openBrowser() throws Exception {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Shell.run(Map.of(), "command -v chromium"))
                .addArguments("--headless", "--window-size=1280,900", "--disable-component-update", "--disable-quic");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        File driver = new File(Shell.run(Map.of(), "command -v chromedriver"));
        return new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(driver).build(), options);
    }
}

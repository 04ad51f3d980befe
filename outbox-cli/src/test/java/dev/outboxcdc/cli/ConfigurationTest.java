package dev.outboxcdc.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {

    private static final Path EXAMPLE = Launched.ROOT.resolve("outbox-cli/src/main/dist/outbox.conf");

    @TempDir
    Path folder;

    @Test
    void theExampleShowsTheDefaults() {
        Map<String, String> addresses = Map.of(
                "OUTBOX_DATABASE_URL", "postgres://localhost:5432/orders",
                "OUTBOX_DATABASE_USER", "orders",
                "OUTBOX_KAFKA_BOOTSTRAP_SERVERS", "localhost:9092");

        assertThat(settings(EXAMPLE))
                .isEqualTo(Configuration.read(null, addresses)
                        .withKafka()
                        .toHocon()
                        .root()
                        .unwrapped());
    }

    @ParameterizedTest
    @ValueSource(strings = {" \r\n", "\r"})
    void aFileWithAByteOrderMarkAndOtherLineEndsReadsTheSame(String lineEnd) throws IOException {
        Path saved = file("\ufeff" + Files.readString(EXAMPLE).replace("\n", lineEnd));

        assertThat(settings(saved)).isEqualTo(settings(EXAMPLE));
    }

    @Test
    void optionsWorkBeforeAndAfterTheSubcommand() throws IOException {
        String file = file("outbox { schema = sales, inbox.schema = stock }").toString();

        assertThat(Shell.EMPTY
                        .run("--config", file, "--json", "migrate", "--print")
                        .json()
                        .get("sql")
                        .asText())
                .contains("\"sales\".events")
                .isEqualTo(Shell.EMPTY
                        .run("migrate", "--print", "--config=" + file, "--json")
                        .json()
                        .get("sql")
                        .asText());
        assertThat(Shell.EMPTY
                        .run("inbox", "--config", file, "migrate", "--print")
                        .text())
                .contains("\"stock\".held");
    }

    @Test
    void aVariableWinsOverTheFileUnlessItIsEmpty() throws IOException {
        Path file = file("outbox.schema = sales");

        assertThat(print(Shell.EMPTY.with("OUTBOX_SCHEMA", "billing"), file).text())
                .contains("\"billing\".events");
        assertThat(print(Shell.EMPTY.with("OUTBOX_SCHEMA", ""), file).text()).contains("\"sales\".events");
    }

    @Test
    void anIncludedFileIsFoundBesideItsIncluder() throws IOException {
        Files.writeString(folder.resolve("base.conf"), "outbox.schema = sales");

        assertThat(print(Shell.EMPTY, file("include \"base.conf\"")).text()).contains("\"sales\".events");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            outbox.databse.url = x                                 | the nearest is "database"
            outbox.http.prot = 1                                   | the nearest is "port"
            outbox.inbox.shema = x                                 | the nearest is "schema"
            Outbox.schema = x                                      | Did you mean "outbox"?
            database.url = x                                       | inside outbox { ... }
            outbox = 3                                             | outbox
            outbox.database = x                                    | outbox.database
            outbox.relay.retention = 7                             | with a unit
            outbox { database.password = x@hunter2                 | line 1
            outbox { database.password = x,hunter2 }               | line 1
            outbox.database.url = postgres://app:hunter2@host/db   | double quotes
            outbox.database.url = "mysql://app:hunter2@host/db"    | must look like postgres://
            outbox.database.password = ${OUTBOX_TEST_UNSET}        | OUTBOX_TEST_UNSET
            outbox.kafka.properties.acks = 1                       | must be all
            include "missing.conf"                                 | missing.conf
            include "outbox.conf"                                  | more than 10 deep
            """)
    void aWrongFileGetsOneMessageWithoutThePassword(String text, String message) throws IOException {
        assertThat(print(Shell.EMPTY, file(text)).wrongUse()).contains(message).doesNotContain("hunter2");
    }

    @Test
    void whatIsNoConfigurationIsRefusedByItsCause() throws IOException {
        assertThat(print(Shell.EMPTY, file("")).wrongUse()).contains("no settings");
        assertThat(print(Shell.EMPTY, folder).wrongUse()).contains("Cannot read", folder.toString());
        assertThat(print(Shell.EMPTY, file("#".repeat(1 << 20) + "\n")).wrongUse())
                .contains("1 MiB");
        assertThat(print(Shell.EMPTY, file("outbox" + "{a".repeat(100_000))).wrongUse())
                .contains("nested");
        assertThat(print(Shell.EMPTY, Files.writeString(file(""), "outbox {}", UTF_16))
                        .wrongUse())
                .contains("not UTF-8");
    }

    @ParameterizedTest
    @CsvSource({
        "OUTBOX_DATABASE_URL, app:hunter2@localhost",
        "OUTBOX_KAFKA_BOOTSTRAP_SERVERS, localhost",
        "OUTBOX_HTTP_PORT, 65536",
        "OUTBOX_HTTP_PORT, http",
        "OUTBOX_RELAY_MODE, cdc",
        "OUTBOX_SCHEMA, my-schema"
    })
    void aWrongOrHugeVariableIsNamed(String variable, String value) {
        Shell shell = Shell.EMPTY
                .with("OUTBOX_DATABASE_URL", "postgres://unused.invalid/orders")
                .with("OUTBOX_KAFKA_BOOTSTRAP_SERVERS", "unused.invalid:9092");

        assertThat(shell.with(variable, value).run("relay").wrongUse())
                .contains(variable)
                .doesNotContain("hunter2");
        assertThat(shell.with(variable, value.repeat(10_000)).run("relay").wrongUse())
                .contains(variable)
                .hasSizeLessThan(1000);
    }

    @Test
    void aMisspelledVariableGetsTheNearestRightOne() {
        assertThat(Shell.EMPTY
                        .with("OUTBOX_RELAY_MOD", "poll")
                        .with("OUTBOX_JAVA_OPTS", "-Xmx1g")
                        .run("migrate", "--print")
                        .err())
                .isEqualTo("outbox: The variable OUTBOX_RELAY_MOD is ignored. Did you mean OUTBOX_RELAY_MODE?\n");
    }

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("outbox.conf"), text);
    }

    private static Shell.Result print(Shell shell, Path file) {
        return shell.run("migrate", "--print", "--config", file.toString());
    }

    private static Map<String, Object> settings(Path file) {
        return Configuration.read(file, Map.of()).withKafka().toHocon().root().unwrapped();
    }
}

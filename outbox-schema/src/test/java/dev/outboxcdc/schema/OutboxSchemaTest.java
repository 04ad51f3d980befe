package dev.outboxcdc.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxSchemaTest {

    private static final OutboxSchema BILLING = new OutboxSchema("billing");

    @ParameterizedTest
    @ValueSource(
            strings = {"", "Outbox", "1st", "a-b", "a\"b", "a\n", "pg_temp", "a2345678901234567890123456789012345678901"
            })
    void illegalNameIsRefused(String name) {
        assertThatIllegalArgumentException().isThrownBy(() -> new OutboxSchema(name));
    }

    @Test
    void renderingReplacesOnlyTheSchemasName() {
        assertThat(BILLING.sql("SELECT my_outbox.a, dev.outbox.b, outbox_id, nextval('outbox.s') FROM outbox.events"))
                .isEqualTo(
                        "SELECT my_outbox.a, dev.outbox.b, outbox_id, nextval('\"billing\".s') FROM \"billing\".events");
    }

    @Test
    void renderedFilesNameTheDefaultSchemaNowhere() {
        Stream<String> files =
                Stream.concat(BILLING.migrations().stream().map(Migration::sql), Stream.of(BILLING.publicationSql()));

        assertThat(files)
                .allSatisfy(
                        sql -> assertThat(sql.replaceAll("--.*|HINT = .*", "")).doesNotContainPattern("\\boutbox\\b"));
    }

    @Test
    void everyMigrationFileIsListed() throws Exception {
        Path folder = Path.of(OutboxSchema.class.getResource("publication.sql").toURI())
                .getParent();
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> name.matches("V.*\\.sql")))
                    .containsExactlyInAnyOrderElementsOf(BILLING.migrations().stream()
                            .map(Migration::fileName)
                            .toList());
        }
    }
}

package dev.outboxcdc.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.schema.OutboxSchema;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OutboxExtension.class)
class MigrateTest {

    private static final int MIGRATIONS = OutboxSchema.DEFAULT.migrations().size();

    private final TestDatabase database;
    private final Shell shell;

    MigrateTest(TestDatabase database) {
        this.database = database;
        this.shell = Shell.on(database);
    }

    @Test
    void severalAtOnceApplyEachMigrationOnce() {
        List<Shell.Job> jobs =
                Stream.generate(() -> shell.start("migrate", "--json")).limit(3).toList();

        assertThat(jobs.stream().map(job -> job.result().json().get("applied").asInt()))
                .containsExactlyInAnyOrder(MIGRATIONS, 0, 0);
        assertThat(publications()).containsExactly("outbox");
    }

    @Test
    void pollModeGetsNoPublicationAndASchemaMayBeAKeyword() {
        shell.with("OUTBOX_RELAY_MODE", "poll")
                .with("OUTBOX_SCHEMA", "order")
                .run("migrate")
                .text();

        assertThat(database.value(Long.class, "SELECT count(*) FROM \"order\".events"))
                .isZero();
        assertThat(publications()).isEmpty();
    }

    @Test
    void thePrintedSqlNeedsNoDatabaseAndLeavesNothingToMigrate() {
        database.execute(Shell.EMPTY.run("migrate", "--print").text());

        assertThat(publications()).containsExactly("outbox");
        assertThat(shell.run("migrate").text()).startsWith("No migration was due");
    }

    @Test
    void itCarriesOnWhereAnotherToolHasStopped() {
        database.execute(OutboxSchema.DEFAULT.migrations().get(0).sql());

        assertThat(shell.run("migrate", "--json").json().get("applied").asInt()).isEqualTo(MIGRATIONS - 1);
    }

    @Test
    void theOutboxCanShareTheSchemaOfAnApplication() {
        database.execute("CREATE TABLE orders (id int); CREATE TABLE flyway_schema_history (id int)");

        assertThat(shell.with("OUTBOX_SCHEMA", "public").run("migrate").text()).startsWith("Applied " + MIGRATIONS);
    }

    @Test
    void aRoleThatMayNotPublishGetsItsTablesAndTheSqlForAnAdministrator() {
        String role = database.name() + "_owner";
        database.execute(
                "CREATE ROLE " + role + " LOGIN PASSWORD 'secret'; CREATE SCHEMA outbox AUTHORIZATION " + role);
        Shell owner = Shell.on(database.as(role, "secret"));

        String message = owner.run("migrate").problem();
        database.execute(message.substring(message.indexOf('\n')));

        assertThat(publications()).containsExactly("outbox");
        assertThat(owner.run("migrate").text()).startsWith("No migration was due");
    }

    @Test
    void aWrongPasswordIsOneMessageWithoutIt() {
        assertThat(Shell.on(database.as(database.user(), "hunter2"))
                        .run("migrate")
                        .problem())
                .contains("password authentication failed")
                .doesNotContain("hunter2");
    }

    private List<String> publications() {
        return database.list(String.class, "SELECT pubname::text FROM pg_publication");
    }
}

package dev.outboxcdc.cli;

import dev.outboxcdc.cli.output.Words;
import dev.outboxcdc.schema.Migration;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;

/** Applies migrations with Flyway. While it is open, every other migrator of the same database waits. */
final class Migrator implements AutoCloseable {

    /**
     * The state of a schema after a migration.
     *
     * @param applied how many migrations it lacked
     */
    record Result(String schema, int version, int applied) {

        String sentence() {
            return (applied == 0 ? "No migration was due" : "Applied " + Words.count(applied, "migration"))
                    + ": the schema " + schema + " is at version " + version + ".";
        }
    }

    private static final Pattern CREATED_TABLE = Pattern.compile("CREATE TABLE (\\S+)");

    private final DataSource dataSource;
    private final Connection connection;

    /** Flyway's own lock covers neither the creation of its schema nor the publication. */
    Migrator(DataSource dataSource) throws SQLException {
        this.dataSource = dataSource;
        this.connection = dataSource.getConnection();
        connection.setAutoCommit(false);
        execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0;"
                + " SELECT pg_advisory_xact_lock(hashtext('outbox migrate'))");
    }

    /** The same migrations for psql, in one transaction. */
    static String script(List<Migration> migrations) {
        return migrations.stream().map(Migration::sql).collect(Collectors.joining("\n", "BEGIN;\n\n", "\nCOMMIT;\n\n"));
    }

    /** Applies the migrations that the schema lacks. */
    Result migrate(String schema, String historyTable, List<Migration> migrations) throws SQLException {
        try {
            int applied = Flyway.configure()
                    .dataSource(dataSource)
                    .loggers("slf4j")
                    .schemas(schema)
                    .table(historyTable)
                    .baselineOnMigrate(true)
                    .baselineVersion(String.valueOf(versionFound(migrations)))
                    .javaMigrations(migrations.stream().map(Step::new).toArray(JavaMigration[]::new))
                    .load()
                    .migrate()
                    .migrationsExecuted;
            return new Result(schema, migrations.size(), applied);
        } catch (FlywayException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof SQLException refusal) {
                    throw refusal;
                }
            }
            throw Failure.problem("Cannot migrate the schema \"" + schema + "\": " + e.getMessage());
        }
    }

    /** Runs a statement that is no migration, and commits it. This ends the migrator's turn. */
    void finishWith(String sql) throws SQLException {
        execute(sql);
        connection.commit();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    /** How far psql or another tool has come, which leave no history here: a migration shows by its first table. */
    private int versionFound(List<Migration> migrations) throws SQLException {
        int version = 0;
        for (Migration migration : migrations) {
            Matcher table = CREATED_TABLE.matcher(migration.sql());
            if (!table.find() || !exists(table.group(1))) {
                break;
            }
            version = migration.version();
        }
        return version;
    }

    private boolean exists(String table) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("SELECT WHERE to_regclass(?) IS NOT NULL")) {
            query.setString(1, table);
            try (ResultSet rows = query.executeQuery()) {
                return rows.next();
            }
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private record Step(Migration migration) implements JavaMigration {

        @Override
        public MigrationVersion getVersion() {
            return MigrationVersion.fromVersion(String.valueOf(migration.version()));
        }

        @Override
        public String getDescription() {
            return migration.description();
        }

        @Override
        public Integer getChecksum() {
            return migration.sql().hashCode();
        }

        @Override
        public boolean canExecuteInTransaction() {
            return true;
        }

        @Override
        public void migrate(Context context) throws SQLException {
            try (Statement statement = context.getConnection().createStatement()) {
                statement.execute(migration.sql());
            }
        }
    }
}

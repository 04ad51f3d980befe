package dev.outboxcdc.cli;

import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.schema.OutboxSchema;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "migrate", description = "Create or upgrade the outbox's tables and its publication.")
@SuppressWarnings("NullAway.Init")
final class MigrateCommand implements Callable<Integer> {

    @ParentCommand
    private OutboxCommand outbox;

    @Option(names = "--print", description = "Print the SQL instead. Needs no database.")
    private boolean print;

    @Override
    public Integer call() throws SQLException {
        Configuration configuration = outbox.configuration();
        RelayConfig config = configuration.offline();
        OutboxSchema schema = config.schema();
        if (print) {
            schema.migrations().forEach(migration -> outbox.out().println(migration.sql()));
            if (config.mode() == RelayMode.WAL) {
                outbox.out().println(schema.publicationSql());
            }
            return 0;
        }
        try (Migrator migrator = new Migrator(configuration.dataSource())) {
            int applied = migrator.migrate(schema.name(), "outbox_migrations", schema.migrations());
            if (config.mode() == RelayMode.WAL) {
                migrator.finishWith(schema.publicationSql());
            }
            outbox.out().println("Applied " + applied + " migrations to the schema " + schema.name() + ".");
        }
        return 0;
    }
}

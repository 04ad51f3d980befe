package dev.outboxcdc.cli;

import com.typesafe.config.ConfigException;
import dev.outboxcdc.relay.RelayException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** One run of the command: the options that every subcommand has, and what it may use of its surroundings. */
@Command(
        name = "outbox",
        description = "Publishes a PostgreSQL outbox to Kafka, and operates it.",
        subcommands = {MigrateCommand.class, RelayCommand.class})
final class OutboxCommand {

    private final Map<String, String> environment;
    private final PrintWriter out;
    private final PrintWriter err;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "A HOCON file of settings.")
    private @Nullable Path configFile;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    @SuppressWarnings("UnusedVariable") // Picocli reads it.
    private boolean help;

    OutboxCommand(Map<String, String> environment, PrintWriter out, PrintWriter err) {
        this.environment = environment;
        this.out = out;
        this.err = err;
    }

    int execute(String... arguments) {
        return new CommandLine(this)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    if (!(e instanceof Failure
                            || e instanceof ConfigException
                            || e instanceof RelayException
                            || e instanceof SQLException)) {
                        throw e;
                    }
                    err.println("outbox: " + Text.lines(String.valueOf(e.getMessage())));
                    return e instanceof Failure failure ? failure.exitStatus() : e instanceof ConfigException ? 2 : 1;
                })
                .execute(arguments);
    }

    Configuration configuration() {
        return Configuration.read(configFile, environment);
    }

    PrintWriter out() {
        return out;
    }
}

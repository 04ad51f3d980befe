package dev.outboxcdc.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.testkit.TcpProxy;
import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The {@code bin/outbox relay} processes of one outbox. */
final class Relays implements AutoCloseable {
    private static final Path LAUNCHER = Path.of(System.getProperty("project.root"), "bin", "outbox");
    private static final String MODE = "OUTBOX_RELAY_MODE";

    /** All else is on its default. With this, a raised limit is noticed while the run lasts. */
    private static final String SETTINGS = "outbox.relay.retry.max-delay = 2s";

    /** Each has its own link to the database, so that one can be cut off while the others are not. */
    record Instance(Child process, TcpProxy databaseLink) {}

    private final TestDatabase database;
    private final Path logs;
    private final List<Instance> instances = new ArrayList<>();

    Relays(TestDatabase database, Path logs) {
        this.database = database;
        this.logs = logs;
    }

    void migrate() throws IOException, InterruptedException {
        try (Child migration = new Child(outbox(database, "migrate"), logs.resolve("migrate.log"))) {
            assertThat(migration.awaitExit()).as(migration.log()).isZero();
        }
    }

    void add(RelayMode mode, String bootstrapServers) throws IOException {
        Path settings = Files.writeString(logs.resolve("relay-" + instances.size() + ".conf"), SETTINGS);
        TcpProxy link = database.server().newProxy();
        ProcessBuilder command = outbox(database.via(link), "--config", settings.toString(), "relay");
        command.environment().put("OUTBOX_KAFKA_BOOTSTRAP_SERVERS", bootstrapServers);
        command.environment().put("OUTBOX_HTTP_PORT", "0");
        command.environment().put(MODE, mode.name().toLowerCase(Locale.ROOT));
        instances.add(new Instance(new Child(command, logs.resolve("relay-" + instances.size() + ".log")), link));
    }

    /** The running process that holds the lease. */
    Optional<Instance> leader() {
        List<String> pid = database.list(
                String.class, "SELECT split_part(owner, '@', 1) FROM outbox.lease WHERE expires_at > now()");
        return instances.stream()
                .filter(instance ->
                        pid.contains(Long.toString(instance.process().pid())))
                .findAny();
    }

    /** Whether the leader reports ready, and all others stand by. */
    boolean areReady() throws IOException {
        Optional<Instance> leader = leader();
        for (Instance instance : instances) {
            if (!leader.equals(Optional.of(instance)) && !standsBy(instance)) {
                return false;
            }
        }
        return leader.isPresent() && database.value(Boolean.class, "SELECT ready FROM outbox.lease");
    }

    /** Restarts the relays in the other mode, one after the other. */
    void switchMode() throws IOException, InterruptedException {
        for (Instance instance : instances) {
            instance.process().stop();
            instance.process().environment().compute(MODE, (name, mode) -> "wal".equals(mode) ? "poll" : "wal");
            instance.process().start();
        }
    }

    void requireAlive() {
        instances.forEach(instance -> instance.process().requireAlive());
    }

    @Override
    public void close() {
        for (Instance instance : instances) {
            instance.process().close();
            instance.databaseLink().close();
        }
    }

    /** The log holds the lines of earlier processes too. */
    private static boolean standsBy(Instance instance) throws IOException {
        String log = instance.process().log();
        return log.lastIndexOf("Standing by") > log.lastIndexOf("Streaming");
    }

    private static ProcessBuilder outbox(TestDatabase database, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(LAUNCHER.toString());
        command.command().addAll(List.of(arguments));
        Map<String, String> environment = command.environment();
        environment.keySet().removeIf(name -> name.startsWith("OUTBOX_"));
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("OUTBOX_JAVA_OPTS", Child.QUICK_START);
        environment.put("OUTBOX_DATABASE_URL", database.jdbcUrl());
        environment.put("OUTBOX_DATABASE_USER", database.user());
        environment.put("OUTBOX_DATABASE_PASSWORD", database.password());
        return command;
    }
}

package dev.outboxcdc.system.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.testkit.TestDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.cli.ConnectStandalone;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's PostgreSQL connector with the Outbox Event Router, in a standalone Kafka Connect process that runs from
 * this JVM's class path. Keys and values are strings; other tuning is left at the defaults. The slot and the
 * publication are made at the first start unless they exist, and rows from before the slot are not sent.
 */
public final class EventRouter implements AutoCloseable {

    private final Path folder;
    private final List<String> command;
    private final Thread cleanUpAtExit = new Thread(this::kill);
    private volatile @Nullable Process process;

    private EventRouter(Builder settings) throws IOException {
        folder = Files.createTempDirectory("outbox-connect-");
        Map<String, String> worker = new HashMap<>(settings.worker);
        worker.put("offset.storage.file.filename", folder.resolve("offsets").toString());
        command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // The broker's settings suit Connect too. Without any, Logback would write a debug line for each record.
        command.add("-Dlogback.configurationFile=dev/outboxcdc/testkit/broker-logback.xml");
        command.addAll(settings.jvmOptions);
        command.add(ConnectStandalone.class.getName());
        command.add(write("worker.properties", worker));
        command.add(write("connector.properties", settings.connector));
        Runtime.getRuntime().addShutdownHook(cleanUpAtExit);
    }

    /** Starts the settings of a router for one table, which is named with its schema. */
    public static Builder builder(TestDatabase database, String table, String bootstrapServers) {
        return new Builder(database, table, bootstrapServers);
    }

    /** The name of the replication slot and of the publication that a router uses in this database. */
    public static String slotName(TestDatabase database) {
        return "router_" + database.name();
    }

    /** Launches the process, which resumes from its stored offsets, and returns without waiting for it. */
    public void start() throws IOException {
        Process previous = process;
        if (previous != null && previous.isAlive()) {
            throw new IllegalStateException("Kafka Connect is already running");
        }
        ProcessBuilder java = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile().toFile()));
        java.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        process = java.start();
    }

    /** Shuts down in order, storing the offsets, and waits until the process has ended. */
    public void stop() {
        ProcessHandle running = process();
        running.destroy();
        running.onExit().join();
    }

    /** The running process. If it has ended, the exception holds its log. */
    public ProcessHandle process() {
        Process current = process;
        if (current == null || !current.isAlive()) {
            throw new IllegalStateException("Kafka Connect is not running. Its log:\n" + log());
        }
        return current.toHandle();
    }

    /** All that Kafka Connect has printed. Its warnings are among that if Logback is on the class path. */
    public String log() {
        try {
            return Files.exists(logFile()) ? new String(Files.readAllBytes(logFile()), UTF_8) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills the process and deletes its offsets. The slot stays. */
    @Override
    public void close() throws IOException {
        kill();
        Runtime.getRuntime().removeShutdownHook(cleanUpAtExit);
        Utils.delete(folder.toFile());
    }

    private void kill() {
        Process current = process;
        if (current != null) {
            current.destroyForcibly().onExit().join();
        }
    }

    private Path logFile() {
        return folder.resolve("connect.log");
    }

    private String write(String fileName, Map<String, String> settings) throws IOException {
        Path file = folder.resolve(fileName);
        try (OutputStream out = Files.newOutputStream(file)) {
            Utils.mkProperties(settings).store(out, null);
        }
        return file.toString();
    }

    /** The settings of an {@link EventRouter}. */
    public static final class Builder {

        private static final String STRING_CONVERTER = "org.apache.kafka.connect.storage.StringConverter";

        private final Map<String, String> worker = new HashMap<>();
        private final Map<String, String> connector = new HashMap<>();
        private List<String> jvmOptions = List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

        private Builder(TestDatabase database, String table, String bootstrapServers) {
            worker("bootstrap.servers", bootstrapServers);
            worker("listeners", "http://127.0.0.1:0");
            worker("plugin.discovery", "service_load"); // Scanning the whole class path takes many seconds.
            worker("key.converter", STRING_CONVERTER);
            worker("value.converter", STRING_CONVERTER);
            connector("name", "router");
            connector("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
            connector("database.hostname", database.server().host());
            connector("database.port", Integer.toString(database.server().port()));
            connector("database.dbname", database.name());
            connector("database.user", database.user());
            connector("database.password", database.password());
            connector("plugin.name", "pgoutput");
            connector("topic.prefix", slotName(database));
            connector("slot.name", slotName(database));
            connector("publication.name", slotName(database));
            connector("publication.autocreate.mode", "filtered");
            connector("table.include.list", table);
            connector("snapshot.mode", "no_data");
            connector("transforms", "outbox");
            connector("transforms.outbox.type", "io.debezium.transforms.outbox.EventRouter");
        }

        /** A setting of the Connect worker, such as {@code producer.linger.ms}. */
        public Builder worker(String name, String value) {
            worker.put(name, value);
            return this;
        }

        /** A setting of the connector or, under {@code transforms.outbox.}, of the router. */
        public Builder connector(String name, String value) {
            connector.put(name, value);
            return this;
        }

        /** Replaces the default options, which favour a quick start over speed: a benchmark must call this. */
        public Builder jvmOptions(String... options) {
            jvmOptions = List.of(options);
            return this;
        }

        /** Writes the settings to a temporary folder. {@link EventRouter#start} then launches the process. */
        public EventRouter build() throws IOException {
            return new EventRouter(this);
        }
    }
}

package dev.outboxcdc.demo.runner;

import static java.util.Objects.requireNonNull;

import dev.outboxcdc.demo.runner.Processes.Child;
import dev.outboxcdc.inbox.InboxSchema;
import dev.outboxcdc.testkit.LocalKafka;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestKafka;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** PostgreSQL, Kafka, the relay and both services, each a process. The testkit ends the two servers with this JVM. */
final class Pipeline {
    static final String ORDER_TOPIC = "outbox.event.order";
    static final String RESERVATION_TOPIC = "outbox.event.reservation";

    private static final String RELAY = "relay";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** These favour a quick start over throughput. */
    private static final List<String> JVM_OPTIONS = List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx192m");

    final TestKafka kafka;
    final TestDatabase ordersDatabase;
    final TestDatabase warehouseDatabase;
    final Endpoint orders;
    final Endpoint warehouse;
    final Endpoint console;

    private final Path root;
    private final Processes processes;
    private final Map<String, Child> services = new ConcurrentHashMap<>();

    /** Starts the two servers. */
    Pipeline(Path root, Ports ports, Processes processes) {
        this.root = root;
        this.processes = processes;
        orders = new Endpoint(ports.orders());
        warehouse = new Endpoint(ports.warehouse());
        console = new Endpoint(ports.console());
        CompletableFuture<LocalKafka> broker = CompletableFuture.supplyAsync(LocalKafka.builder()::start);
        LocalPostgres postgres = LocalPostgres.builder().start();
        ordersDatabase = createDatabase(postgres, "orders");
        warehouseDatabase = createDatabase(postgres, "warehouse");
        kafka = broker.join();
        // The relays would create them, but the consumers would take seconds to notice.
        kafka.createTopic(ORDER_TOPIC, 3);
        kafka.createTopic(RESERVATION_TOPIC, 3);
    }

    void startServices() throws IOException {
        startJar("warehouse-consumer-demo", settings("WAREHOUSE", warehouseDatabase, warehouse));
        startJar("order-service-demo", settings("ORDERS", ordersDatabase, orders));
        startRelay();
        await("the services are ready", () -> orders.isReady() && warehouse.isReady() && console.isReady());
    }

    void startRelay() throws IOException {
        services.put(RELAY, processes.start(RELAY, outboxEnvironment(), outboxCommand("relay")));
    }

    /** Returns the process id that the relay had. */
    long killRelay() {
        Child relay = requireNonNull(services.remove(RELAY));
        relay.kill();
        return relay.process().pid();
    }

    /** Runs {@code bin/outbox} on the order service's outbox, and returns its output. */
    String outbox(String... arguments) throws IOException, InterruptedException {
        return processes.run("outbox", outboxEnvironment(), outboxCommand(arguments));
    }

    /** What {@code bin/outbox} needs to know about the order service's outbox. */
    Map<String, String> outboxSettings() {
        return settings("OUTBOX", ordersDatabase, console);
    }

    /** Waits for the condition, unless a service dies first. */
    void await(String what, Callable<Boolean> condition) {
        try {
            Awaitility.await()
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .atMost(PATIENCE)
                    .until(() -> {
                        requireServicesAlive();
                        return condition.call();
                    });
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException("Waited " + PATIENCE.toSeconds() + " s in vain until " + what, e);
        }
    }

    /** Does what {@code outbox migrate} and {@code outbox inbox migrate} would, without starting two JVMs for it. */
    private static TestDatabase createDatabase(LocalPostgres postgres, String name) {
        TestDatabase database = postgres.createDatabase(name).migrate();
        InboxSchema.DEFAULT.migrations().forEach(migration -> database.execute(migration.sql()));
        return database;
    }

    private void requireServicesAlive() throws IOException {
        for (Child service : services.values()) {
            if (!service.process().isAlive()) {
                throw service.failure();
            }
        }
    }

    private void startJar(String module, Map<String, String> environment) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(List.of(
                "-jar", root.resolve(module + "/target/" + module + ".jar").toString()));
        services.put(module, processes.start(module, environment, command));
    }

    private List<String> outboxCommand(String... arguments) {
        return Stream.concat(Stream.of(root.resolve("bin/outbox").toString()), Stream.of(arguments))
                .toList();
    }

    private Map<String, String> outboxEnvironment() {
        Map<String, String> environment = outboxSettings();
        environment.put("OUTBOX_JAVA_OPTS", String.join(" ", JVM_OPTIONS));
        return environment;
    }

    private Map<String, String> settings(String prefix, TestDatabase database, Endpoint http) {
        return new TreeMap<>(Map.of(
                prefix + "_DATABASE_URL", database.jdbcUrl(),
                prefix + "_DATABASE_USER", database.user(),
                prefix + "_DATABASE_PASSWORD", database.password(),
                prefix + "_KAFKA_BOOTSTRAP_SERVERS", kafka.bootstrapServers(),
                prefix + "_HTTP_PORT", Integer.toString(http.port())));
    }
}

package dev.outboxcdc.system.faults;

import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.testkit.LocalKafka;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.IntStream;

/** All processes of a run: the outbox's database, its relays, Kafka, and consumers with a server of their own. */
final class Deployment implements AutoCloseable {
    /** How many of each there are, and the mode that the relays start in. */
    record Layout(RelayMode mode, int relays, int brokers, int consumers) {}

    private static final int PARTITIONS = 6;

    final Path logs;
    final LocalPostgres postgres;
    final TestDatabase database;
    final Relays relays;
    final Brokers brokers;
    final LocalPostgres consumerPostgres;
    final Consumers consumers;
    final Operator operator;

    private final Deque<AutoCloseable> toClose = new ConcurrentLinkedDeque<>();

    /** If this fails, what it has started ends with the JVM. */
    Deployment(String name, Layout layout) throws Exception {
        String now = LocalDateTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss"));
        logs = Files.createDirectories(
                Path.of(System.getProperty("project.root"), "system-tests", "target", "faults", name + "-" + now));
        CompletableFuture<LocalKafka> starting = CompletableFuture.supplyAsync(
                LocalKafka.builder().brokers(layout.brokers()).proxied()::start);

        postgres = startPostgres("postgres");
        database = postgres.createDatabase("shop");
        relays = new Relays(database, logs);
        relays.migrate();
        consumerPostgres = startPostgres("consumer-postgres");
        consumers = new Consumers(consumerPostgres.createDatabase("ledger"), logs);

        LocalKafka kafka = own(starting.join());
        IntStream.rangeClosed(1, layout.brokers()).forEach(id -> keepLog("broker-" + id, kafka.broker(id)::log));
        brokers = new Brokers(kafka);
        // The relay creates the other topic.
        kafka.createTopic(
                Workload.ORDER_TOPIC, PARTITIONS, Map.of(Operator.LIMIT, Integer.toString(Operator.FIRST_LIMIT)));

        own(relays);
        own(consumers);
        operator = own(new Operator(database, kafka));
        for (int i = 0; i < layout.relays(); i++) {
            relays.add(layout.mode(), kafka.bootstrapServers());
        }
        for (int i = 0; i < layout.consumers(); i++) {
            consumers.add(kafka.bootstrapServers());
        }
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable part : toClose) {
            part.close();
        }
    }

    private LocalPostgres startPostgres(String name) {
        LocalPostgres server = own(LocalPostgres.builder().start());
        keepLog(name, server::log);
        return server;
    }

    /** A server's log goes with its folder, so it is copied just before that. */
    private void keepLog(String name, Callable<String> log) {
        own(() -> Files.writeString(logs.resolve(name + ".log"), log.call()));
    }

    private <T extends AutoCloseable> T own(T part) {
        toClose.push(part);
        return part;
    }
}

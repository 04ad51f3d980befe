package dev.outboxcdc.demo.runner;

import static dev.outboxcdc.demo.runner.Narrator.chapter;
import static dev.outboxcdc.demo.runner.Narrator.say;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What {@code bin/demo} runs. It exits with 1 if the story or the tally goes wrong, and with 2 for a bad port. */
public final class Demo {
    private final Path root;
    private final Ports ports;
    private final Path folder;
    private final Processes processes;
    private final CountDownLatch stopping = new CountDownLatch(1);

    private Demo(Path root, Ports ports) {
        this.root = root;
        this.ports = ports;
        // No other running demo has this port, so none has this folder.
        this.folder = root.resolve("target/demo/" + ports.orders());
        this.processes = new Processes(folder);
    }

    /** The arguments are the checkout's root and, optionally, {@code --check}. */
    public static void main(String[] arguments) throws InterruptedException {
        Ports ports;
        try {
            ports = Ports.from(System.getenv());
        } catch (IllegalArgumentException e) {
            System.err.println("demo: " + e.getMessage());
            System.exit(2);
            return;
        }
        System.exit(
                new Demo(Path.of(arguments[0]), ports).run(List.of(arguments).contains("--check")));
    }

    private int run(boolean checkOnly) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
        try {
            Pipeline pipeline = start();
            if (!new Story(pipeline).tell().check()) {
                throw new IllegalStateException("The tally is wrong");
            }
            say("The tally is right: no event was lost, reordered or applied twice.");
            if (!checkOnly) {
                invite(pipeline);
                stopping.await();
            }
            return 0;
        } catch (Exception | AssertionError e) {
            // Ctrl-C reaches the other processes too, and their end is then no failure to report.
            if (!stopping.await(1, TimeUnit.SECONDS)) {
                System.err.printf(
                        "%ndemo: %s%nThe logs are in %s%n", e.getMessage() == null ? e : e.getMessage(), folder);
            }
            return 1;
        }
    }

    private Pipeline start() throws IOException {
        emptyFolder();
        chapter("Starting PostgreSQL, Kafka, the relay, the order service and the warehouse ...");
        Pipeline pipeline = new Pipeline(root, ports, processes);
        writeSettings(pipeline);
        pipeline.startServices();
        return pipeline;
    }

    private void emptyFolder() throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
    }

    /** For {@code bin/kafka}, and for a shell that is to run {@code bin/outbox}. It holds a password. */
    private void writeSettings(Pipeline pipeline) throws IOException {
        Path file = Files.createFile(
                folder.resolve("env"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        file.toFile().deleteOnExit();
        Files.write(
                file,
                pipeline.outboxSettings().entrySet().stream()
                        .map(setting -> "export " + setting.getKey() + "=" + setting.getValue())
                        .toList());
    }

    private void invite(Pipeline pipeline) {
        chapter("The demo is up. Ctrl-C stops it, and deletes its data.");
        say("Place orders   %s/", pipeline.orders.url());
        say("See the stock  %s/stock/widget", pipeline.warehouse.url());
        say("Relay console  %s/", pipeline.console.url());
        say("Kafka          %s, for instance: bin/kafka topics --list", pipeline.kafka.bootstrapServers());
        say("The command    . %s/env && bin/outbox status", root.relativize(folder));
        say("Logs           %s", folder);
    }

    private void stop() {
        stopping.countDown();
        processes.close();
    }
}

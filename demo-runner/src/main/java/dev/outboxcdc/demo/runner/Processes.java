package dev.outboxcdc.demo.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Starts programs with a log file each. None outlives this JVM, however that ends. */
final class Processes implements AutoCloseable {
    /** A started program, whose standard error goes to the log. */
    record Child(String name, Process process, Path log) {
        IllegalStateException failure() throws IOException {
            List<String> lines = Files.readAllLines(log);
            return new IllegalStateException("%s has exited with status %d. The end of %s:%n%s"
                    .formatted(
                            name,
                            process.exitValue(),
                            log,
                            String.join("\n", lines.subList(Math.max(0, lines.size() - 15), lines.size()))));
        }

        /** Sends SIGKILL, and waits for the end. */
        void kill() {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Its input closes when this JVM dies, even of a SIGKILL, which runs no shutdown hook. */
    private static final String WATCHDOG = "trap '' HUP INT TERM; read -r line || kill -s KILL \"$0\"";

    private final Path logFolder;
    private final List<Child> children = new CopyOnWriteArrayList<>();
    private boolean closed;

    Processes(Path logFolder) {
        this.logFolder = logFolder;
    }

    /** Starts a service, whose standard output goes to the log too. */
    Child start(String name, Map<String, String> environment, List<String> command) throws IOException {
        return launch(
                name,
                environment,
                new ProcessBuilder(command)
                        .redirectOutput(Redirect.appendTo(log(name).toFile())));
    }

    /** Runs a command, which must succeed, and returns its standard output. */
    String run(String name, Map<String, String> environment, List<String> command)
            throws IOException, InterruptedException {
        Child child = launch(name, environment, new ProcessBuilder(command));
        String output = new String(child.process().getInputStream().readAllBytes(), UTF_8);
        if (child.process().waitFor() != 0) {
            throw child.failure();
        }
        return output.strip();
    }

    /** Kills them all: their data is about to be deleted, so a clean stop would only take longer. */
    @Override
    public synchronized void close() {
        closed = true;
        children.forEach(Child::kill);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private synchronized Child launch(String name, Map<String, String> environment, ProcessBuilder builder)
            throws IOException {
        if (closed) {
            throw new IllegalStateException("The demo is stopping");
        }
        // The caller's shell may hold settings for a real system.
        builder.environment().keySet().removeIf(variable -> variable.matches("(OUTBOX|ORDERS|WAREHOUSE)_.*"));
        builder.environment().putAll(environment);
        Process process =
                builder.redirectError(Redirect.appendTo(log(name).toFile())).start();
        Child child = new Child(name, process, log(name));
        children.add(child);
        Process watchdog = new ProcessBuilder("sh", "-c", WATCHDOG, Long.toString(process.pid())).start();
        process.onExit().thenRun(watchdog::destroyForcibly);
        return child;
    }

    private Path log(String name) {
        return logFolder.resolve(name.replace(' ', '-') + ".log");
    }
}

package dev.outboxcdc.demo.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/** {@code bin/demo}, started from another folder, and every process that it has been seen to start. */
final class RunningDemo implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(4);

    private final Ports ports;
    private final Path output = Files.createTempFile("demo", ".out");
    private final Set<ProcessHandle> descendants = new HashSet<>();
    private final Process process;

    RunningDemo(Ports ports, String... arguments) throws IOException {
        this.ports = ports;
        ProcessBuilder builder = new ProcessBuilder(
                        Shell.ROOT.resolve("bin/demo").toString())
                .directory(output.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().putAll(environment());
        process = builder.start();
    }

    Ports ports() {
        return ports;
    }

    Map<String, String> environment() {
        return Map.of(
                "DEMO_ORDERS_PORT", Integer.toString(ports.orders()),
                "DEMO_WAREHOUSE_PORT", Integer.toString(ports.warehouse()),
                "DEMO_CONSOLE_PORT", Integer.toString(ports.console()));
    }

    /** The file with the settings for {@code bin/outbox}, from the checkout's root. */
    String settingsFile() {
        return "target/demo/" + ports.orders() + "/env";
    }

    String output() throws IOException {
        return Files.readString(output);
    }

    void awaitOutput(String text) throws IOException {
        watchUntil(() -> output().contains(text) || !process.isAlive());
        assertThat(output()).contains(text);
    }

    void signal(String name) throws IOException, InterruptedException {
        Shell.run(Map.of(), "kill -s " + name + " " + process.pid());
    }

    /** Returns the exit status, once the demo and all its processes have ended. */
    int awaitEnd() {
        watchUntil(() -> !process.isAlive());
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(descendants).noneMatch(ProcessHandle::isAlive));
        return process.exitValue();
    }

    @Override
    public void close() throws IOException {
        process.destroy();
        awaitEnd();
        Files.delete(output);
    }

    private void watchUntil(Callable<Boolean> condition) {
        await().pollInSameThread().atMost(PATIENCE).until(() -> {
            process.descendants().forEach(descendants::add);
            return condition.call();
        });
    }
}

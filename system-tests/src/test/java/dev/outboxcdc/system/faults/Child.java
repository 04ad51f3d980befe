package dev.outboxcdc.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process to kill, stop or freeze, over any number of restarts. All of them append to one log. */
final class Child implements AutoCloseable {
    /** Most of these processes live too briefly to gain from the optimising compiler. */
    static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    private final ProcessBuilder command;
    private final Path log;
    private final Thread cleanup = new Thread(this::destroy);
    private volatile Process process;

    Child(ProcessBuilder command, Path log) throws IOException {
        this.command = command.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        this.log = log;
        this.process = command.start();
        Runtime.getRuntime().addShutdownHook(cleanup);
    }

    /** The command that runs a class of these tests in a JVM of its own. */
    static ProcessBuilder java(Class<?> main, String... arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command = new ProcessBuilder(java, QUICK_START, "-XX:+UseSerialGC", "-Xmx256m", main.getName());
        command.command().addAll(List.of(arguments));
        command.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return command;
    }

    long pid() {
        return process.pid();
    }

    /** What all its processes have printed. */
    String log() throws IOException {
        return Files.readString(log);
    }

    /** The environment of the next start. */
    Map<String, String> environment() {
        return command.environment();
    }

    /** Starts it again, and does not wait until it is ready. */
    void start() throws IOException {
        process = command.start();
    }

    void kill() {
        requireAlive();
        destroy();
    }

    void stop() throws InterruptedException {
        requireAlive();
        process.destroy();
        awaitExit();
    }

    int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS))
                .as("the process of %s has ended", log)
                .isTrue();
        return process.exitValue();
    }

    void freeze() throws IOException, InterruptedException {
        signal("STOP");
    }

    void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    void signal(String name) throws IOException, InterruptedException {
        requireAlive();
        assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** No fault is a reason to exit, so a restart must not hide that one did. */
    void requireAlive() {
        if (!process.isAlive()) {
            throw new AssertionError("A process has exited by itself, with " + process.exitValue() + ": see " + log);
        }
    }

    @Override
    public void close() {
        destroy();
        Runtime.getRuntime().removeShutdownHook(cleanup);
    }

    private void destroy() {
        process.destroyForcibly().onExit().join();
    }
}

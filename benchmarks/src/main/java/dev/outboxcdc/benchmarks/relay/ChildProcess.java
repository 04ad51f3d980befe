package dev.outboxcdc.benchmarks.relay;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A contender's process, with its output in a temporary file. */
final class ChildProcess implements Contender.Run {

    private final Path log = Files.createTempFile("outbox-benchmark-", ".log");
    private final Process process;
    private final Thread killAtExit;

    ChildProcess(List<String> command, Map<String, String> environment) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
        killAtExit = new Thread(process::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(killAtExit);
    }

    /** Runs a class of this module on a JVM without any flags. */
    static ChildProcess java(Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dlogback.configurationFile=dev/outboxcdc/testkit/broker-logback.xml",
                main.getName()));
        command.addAll(List.of(arguments));
        return new ChildProcess(command, Map.of("CLASSPATH", System.getProperty("java.class.path")));
    }

    @Override
    public ProcessHandle process() {
        if (!process.isAlive() && process.exitValue() != 0) {
            try {
                throw new IllegalStateException("The process has failed:\n" + Files.readString(log));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return process.toHandle();
    }

    @Override
    public void close() throws IOException {
        process.destroy();
        process.onExit().join();
        Runtime.getRuntime().removeShutdownHook(killAtExit);
        Files.delete(log);
    }
}

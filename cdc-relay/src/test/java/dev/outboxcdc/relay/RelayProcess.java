package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigRenderOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A relay in a JVM of its own with a small heap, to kill or freeze. It stops cleanly when its input ends. */
final class RelayProcess implements AutoCloseable {

    private final Process process;
    private final Path log;

    RelayProcess(RelayConfig.Builder config, Path folder) throws IOException {
        log = Files.createTempFile(folder, "relay", ".log");
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        RelayProcess.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        String line = config.build().toHocon().root().render(ConfigRenderOptions.concise()) + "\n";
        process.getOutputStream().write(line.getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (Relay relay = Relay.create(RelayConfig.from(ConfigFactory.parseString(input.readLine())))) {
            relay.start();
            input.readLine();
        }
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    void awaitLog(String words) {
        await().untilAsserted(() -> assertThat(log()).contains(words));
    }

    void beginCleanStop() throws IOException {
        process.getOutputStream().close();
    }

    /** The JVM ends only if the relay has left no thread behind. */
    void awaitCleanExit() throws InterruptedException {
        assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
        assertThat(process.exitValue()).isZero();
    }

    void signal(String name) throws IOException, InterruptedException {
        signal(process.pid(), name);
    }

    static void signal(long pid, String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid)
                        .start()
                        .waitFor())
                .isZero();
    }

    @Override
    public void close() throws InterruptedException, IOException {
        process.destroyForcibly().waitFor();
        System.out.print(log());
    }
}

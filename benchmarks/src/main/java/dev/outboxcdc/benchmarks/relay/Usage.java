package dev.outboxcdc.benchmarks.relay;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** What a process has used so far, as Linux accounts for it. */
record Usage(double cpuSeconds, double peakRssMegabytes) {

    /** Nothing, for a process that has ended. */
    static Optional<Usage> of(ProcessHandle process) {
        try (Stream<String> status = Files.lines(Path.of("/proc", String.valueOf(process.pid()), "status"))) {
            Optional<Double> peak = status.filter(line -> line.startsWith("VmHWM:"))
                    .map(line -> Double.parseDouble(line.replaceAll("\\D", "")) / 1024)
                    .findFirst();
            return process.info()
                    .totalCpuDuration()
                    .flatMap(cpu -> peak.map(rss -> new Usage(cpu.toMillis() / 1e3, rss)));
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }
}

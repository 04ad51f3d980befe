package dev.outboxcdc.benchmarks.relay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Runs contenders in turn, several times over, and prints medians, spreads and the first one's advantage. */
final class Comparison {

    /** One run of one contender. */
    interface Trial {
        Map<Measure, Double> run(Contender contender) throws Exception;
    }

    private Comparison() {}

    static void print(String title, int rounds, List<Contender> contenders, Trial trial) throws Exception {
        System.out.println("\n" + title);
        Map<Contender, Map<Measure, List<Double>>> results = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (Contender contender : contenders) {
                Map<Measure, List<Double>> samples = results.computeIfAbsent(contender, first -> new TreeMap<>());
                trial.run(contender)
                        .forEach((measure, value) -> samples.computeIfAbsent(measure, first -> new ArrayList<>())
                                .add(value));
            }
        }
        Map<Measure, List<Double>> reference = results.values().iterator().next();
        results.forEach((contender, samples) -> {
            System.out.println("  " + contender.title());
            samples.forEach((measure, values) -> {
                double advantage =
                        measure.advantage(median(Objects.requireNonNull(reference.get(measure))), median(values));
                System.out.printf(
                        Locale.ROOT,
                        "    %-17s %9s  (%s to %s)%s%n",
                        measure.title,
                        measure.format(median(values)),
                        measure.format(Collections.min(values)),
                        measure.format(Collections.max(values)),
                        contender.equals(contenders.get(0))
                                ? ""
                                : String.format(Locale.ROOT, "  the first is %.2fx as good", advantage));
            });
        });
    }

    private static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }
}

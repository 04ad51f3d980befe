package dev.outboxcdc.benchmarks.relay;

import java.util.Locale;

/** What a run can report. */
enum Measure {
    RATE("events/s", "%,.0f"),
    CPU("CPU µs/event", "%,.1f"),
    RSS("peak RSS MB", "%,.0f"),
    START("s to first event", "%.2f"),
    P50("p50 ms", "%.2f"),
    P99("p99 ms", "%.2f"),
    IDLE_CPU("idle CPU %", "%.1f");

    final String title;
    private final String format;

    Measure(String title, String format) {
        this.title = title;
        this.format = format;
    }

    String format(double value) {
        return String.format(Locale.ROOT, format, value);
    }

    /** How many times better the one is than the other. */
    double advantage(double one, double other) {
        return this == RATE ? one / other : other / one;
    }
}

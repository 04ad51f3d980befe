package dev.outboxcdc.benchmarks.relay;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Waits for a condition, for up to five minutes. */
final class Waiting {

    private static final long LIMIT_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long STEP_MILLIS = 20;

    private Waiting() {}

    static void until(String what, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + LIMIT_NANOS;
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("Gave up waiting for " + what);
            }
            Thread.sleep(STEP_MILLIS);
        }
    }
}

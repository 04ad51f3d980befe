package dev.outboxcdc.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a command that runs until SIGTERM or SIGINT finish its work, and then exit with status 0. */
final class StopSignal implements AutoCloseable {

    private static final Duration GRACE = Duration.ofSeconds(20);

    private final CountDownLatch received = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final Thread hook = new Thread(this::stop, "outbox-stop");

    StopSignal() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Returns whether the signal has come, after waiting for it at most this long. */
    boolean await(Duration timeout) throws InterruptedException {
        return received.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        finished.countDown();
    }

    private void stop() {
        if (finished.getCount() == 0) {
            return;
        }
        received.countDown();
        try {
            // Left to itself, the JVM would report the signal as a failure.
            Runtime.getRuntime().halt(finished.await(GRACE.toMillis(), TimeUnit.MILLISECONDS) ? 0 : Failure.PROBLEM);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

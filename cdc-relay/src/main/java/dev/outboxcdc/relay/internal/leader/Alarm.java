package dev.outboxcdc.relay.internal.leader;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Wakes the relay's main thread early: when a worker has failed, and when the relay is closed. */
final class Alarm {

    private final Semaphore rings = new Semaphore(0);
    private volatile boolean closing;

    void ring() {
        rings.release();
    }

    void close() {
        closing = true;
        ring();
    }

    boolean isClosing() {
        return closing;
    }

    /** Forgets the rings so far, which belong to a term that has ended. */
    void reset() {
        rings.drainPermits();
    }

    void sleep(Duration atMost) throws InterruptedException {
        if (!closing && rings.tryAcquire(atMost.toNanos(), TimeUnit.NANOSECONDS)) {
            rings.drainPermits();
        }
    }
}

package dev.outboxcdc.relay.internal.config;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Delays that double up to a limit, and are jittered so that many clients do not retry in step. */
public record Backoff(Duration first, Duration max) {

    /** For reaching a server again. */
    public static final Backoff RECONNECT = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(3));

    /** The delay after so many failures in a row: from half of its ceiling to all of it. */
    public Duration delay(int failures, RandomGenerator random) {
        double ceiling = Math.min((double) max.toMillis(), first.toMillis() * Math.pow(2, failures - 1.0));
        return Duration.ofMillis(Math.round(ceiling * random.nextDouble(0.5, 1)));
    }
}

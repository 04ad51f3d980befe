package dev.outboxcdc.relay.internal.config;

import java.time.Duration;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** When to try a parked event again, and when to leave it to an operator. */
public record RetryPolicy(Backoff backoff, int maxAttempts, Duration maxTime) {

    /** The delay before the next attempt, or nothing once a bound is reached. */
    public Optional<Duration> nextDelay(int attempts, Duration failingFor, RandomGenerator random) {
        return attempts >= maxAttempts || failingFor.compareTo(maxTime) >= 0
                ? Optional.empty()
                : Optional.of(backoff.delay(attempts, random));
    }
}

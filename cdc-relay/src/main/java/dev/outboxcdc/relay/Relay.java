package dev.outboxcdc.relay;

import dev.outboxcdc.relay.internal.leader.Candidate;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;

/**
 * Publishes one outbox to Kafka, on threads of its own.
 *
 * <pre>{@code
 * try (Relay relay = Relay.create(RelayConfig.load())) {
 *     relay.start();
 *     ...
 * }
 * }</pre>
 *
 * <p>Any number of relays may run for one outbox: one leads and the others stand by. No failure is final. The relay
 * logs it, shows it in {@link #state()} and tries again until it is closed. All methods are thread-safe.
 */
public final class Relay implements AutoCloseable {

    private final Candidate candidate;

    private Relay(Candidate candidate) {
        this.candidate = candidate;
    }

    /** Makes a relay without metrics. It connects to nothing until it is started. */
    public static Relay create(RelayConfig config) {
        return create(config, new CompositeMeterRegistry());
    }

    /** Makes a relay that keeps its {@code outbox.relay.*} meters in the registry until it is closed. */
    public static Relay create(RelayConfig config, MeterRegistry registry) {
        config.settings().kafka().requireServers();
        return new Relay(new Candidate(config.settings(), registry));
    }

    /**
     * Starts the relay and returns at once. Its threads keep the JVM alive until {@link #close()}.
     *
     * @throws IllegalStateException if it has been started or closed before
     */
    public void start() {
        candidate.start();
    }

    /** What the relay is doing, and whether it is ready. Does not block. */
    public RelayState state() {
        return candidate.state();
    }

    /**
     * Stores a last checkpoint, hands the lease on and ends the relay's threads and connections. Blocks for at most 10
     * seconds, whatever PostgreSQL and Kafka do. What is unacknowledged by then is sent again by the next leader. A
     * second call does nothing.
     */
    @Override
    public void close() {
        candidate.close();
    }
}

package dev.outboxcdc.relay;

/**
 * What a relay is doing at one moment.
 *
 * @param ready whether it is doing its job: a leader's heartbeats come back, a standby can see the lease, and both can
 *     reach Kafka
 * @param detail why it is not ready, or else what it is doing, as a sentence for an operator
 */
public record RelayState(Phase phase, boolean ready, String detail) {

    /** The stages of a relay's life. */
    public enum Phase {
        /** Not yet started, making its first connection, or taking over. */
        STARTING,
        /** Another instance holds the lease. */
        STANDBY,
        /** Leading, and publishing from the table until a new slot is ready. */
        REFILLING,
        /** Leading, and publishing from the WAL. */
        STREAMING,
        /** Leading in poll mode. */
        POLLING,
        /** Waiting to try again after a failure. */
        RECONNECTING,
        /** Closed for good. */
        CLOSED;

        /** Whether a relay in this phase holds the lease. */
        public boolean isLeader() {
            return this == REFILLING || this == STREAMING || this == POLLING;
        }
    }
}

package dev.outboxcdc.relay.internal.publish;

/** Hears what a publisher does, for metrics and health. Calls come from several threads, and must be quick. */
public interface PublishObserver {

    /** Hears nothing. */
    PublishObserver NONE = new PublishObserver() {};

    /** Kafka has an event, so long after its commit. */
    default void acknowledged(long latencyNanos) {}

    /** Sending to a topic has failed. */
    default void failed(String topic) {}

    /** The publisher has waited for a while, and will go on waiting. */
    default void waiting(String reason) {}
}

package dev.outboxcdc.relay.internal.publish;

import dev.outboxcdc.relay.internal.event.Event;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One event on its way, from the publisher's taking it until it is acknowledged or held. */
final class Delivery<M> {

    private @Nullable Event event;
    final String topic;
    final long committedAtNanos;

    /** The source's progress once this event and all before it are settled. */
    @Nullable
    M mark;

    Parking.@Nullable Held held;

    @Nullable
    Future<?> attempt;

    /** Its batch was refused. It goes alone from then on, since only that shows whether it is to blame. */
    boolean suspect;

    // Written by the producer's thread.
    volatile boolean acknowledged;
    volatile @Nullable Exception failure;

    Delivery(Event event, String topic, long committedAtNanos) {
        this.event = event;
        this.topic = topic;
        this.committedAtNanos = committedAtNanos;
    }

    Event event() {
        return Objects.requireNonNull(event);
    }

    /** The producer's dead batches outlive it in the old generation, and would drag the event there with them. */
    void release() {
        event = null;
        mark = null;
        attempt = null;
    }

    boolean isSettled() {
        return held != null || acknowledged;
    }

    /** Returns false if Kafka has given no answer, good or bad, in this time. */
    boolean awaitAnswer(long millis) throws InterruptedException {
        try {
            Objects.requireNonNull(attempt).get(millis, TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException e) {
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    @Nullable
    Rejection rejection() {
        return Rejection.of(failure, topic);
    }
}

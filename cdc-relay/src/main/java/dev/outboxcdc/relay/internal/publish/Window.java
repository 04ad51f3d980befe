package dev.outboxcdc.relay.internal.publish;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events in flight, in their source's order. Progress is the mark at the end of its settled prefix. */
final class Window<M> {

    // Held events are stored in batches, so that a missing topic does not cost a commit for each of its events.
    private static final long HELD_BATCH_BYTES = 2 << 20;
    private static final long HELD_BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Consumer<List<Parking.Held>> store;
    private final Deque<Delivery<M>> deliveries = new ArrayDeque<>();
    private long bytes;

    private final List<Parking.Held> unstored = new ArrayList<>();
    private long unstoredBytes;
    private long unstoredSinceNanos;
    private @Nullable M reached;

    private final AtomicReference<@Nullable M> delivered = new AtomicReference<>();
    private final AtomicLong settledEvents = new AtomicLong();

    Window(Consumer<List<Parking.Held>> store) {
        this.store = store;
    }

    void add(Delivery<M> delivery) {
        deliveries.add(delivery);
        bytes += delivery.event().footprint();
    }

    /** Marks are cumulative, so a later one at the same place replaces an earlier one. */
    void mark(M mark) {
        if (deliveries.isEmpty()) {
            reached = mark;
        } else {
            deliveries.getLast().mark = mark;
        }
    }

    /** Lets go of the settled prefix, and returns whether there was one. */
    boolean advance() {
        int settled = 0;
        while (!deliveries.isEmpty() && deliveries.getFirst().isSettled()) {
            leave(deliveries.removeFirst());
            settled++;
        }
        if (settled > 0) {
            settledEvents.addAndGet(settled);
        }
        if (unstored.isEmpty()) {
            delivered.setRelease(reached);
        } else if (unstoredBytes > HELD_BATCH_BYTES || System.nanoTime() - unstoredSinceNanos > HELD_BATCH_NANOS) {
            storeHeld();
        }
        return settled > 0;
    }

    /** A mark must not count before the held events that precede it are durable: a crash would lose them. */
    void storeHeld() {
        if (!unstored.isEmpty()) {
            store.accept(List.copyOf(unstored));
            unstored.clear();
            unstoredBytes = 0;
        }
        delivered.setRelease(reached);
    }

    Delivery<M> oldest() {
        return deliveries.getFirst();
    }

    List<Delivery<M>> unsettled() {
        return deliveries.stream().filter(delivery -> !delivery.isSettled()).toList();
    }

    long bytes() {
        return bytes;
    }

    @Nullable
    M delivered() {
        return delivered.get();
    }

    long settledEvents() {
        return settledEvents.get();
    }

    private void leave(Delivery<M> delivery) {
        bytes -= delivery.event().footprint();
        if (delivery.held != null) {
            if (unstored.isEmpty()) {
                unstoredSinceNanos = System.nanoTime();
            }
            unstored.add(delivery.held);
            unstoredBytes += delivery.event().footprint();
        }
        if (delivery.mark != null) {
            reached = delivery.mark;
        }
        delivery.release();
    }
}

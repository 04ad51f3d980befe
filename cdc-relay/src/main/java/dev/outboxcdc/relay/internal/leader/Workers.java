package dev.outboxcdc.relay.internal.leader;

import dev.outboxcdc.relay.RelayException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Threads that end together. The first failure among them is kept for whoever supervises. */
final class Workers {

    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

    /** Work that ends when its thread is interrupted. */
    interface Work {
        void run() throws InterruptedException;
    }

    private final Consumer<Throwable> onFailure;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private boolean stopped;

    Workers(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    synchronized void start(String name, Work work) {
        if (!stopped) {
            Thread thread = new Thread(() -> run(work), name);
            // Kafka and Debezium load classes through it.
            thread.setContextClassLoader(Workers.class.getClassLoader());
            threads.add(thread);
            thread.start();
        }
    }

    void throwIfFailed() {
        Throwable first = failure.get();
        if (first != null) {
            throw first instanceof RelayException known ? known : new RelayException("Unexpected " + first, first);
        }
    }

    synchronized void interrupt() {
        stopped = true;
        threads.forEach(Thread::interrupt);
    }

    /** Returns whether all have ended in time. */
    boolean join(Duration limit) throws InterruptedException {
        List<Thread> started;
        synchronized (this) {
            started = List.copyOf(threads);
        }
        long deadline = System.nanoTime() + limit.toNanos();
        for (Thread thread : started) {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
        return started.stream().noneMatch(Thread::isAlive);
    }

    private void run(Work work) {
        try {
            work.run();
        } catch (InterruptedException e) {
            LOG.trace("Stopped");
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
            onFailure.accept(e);
        }
    }
}

package dev.outboxcdc.relay.internal.table;

import dev.outboxcdc.relay.internal.event.Event;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the next page while the caller publishes this one, so that PostgreSQL and the relay work at the same time. Until
 * it has had an empty page, the caller must start no transaction on the session that the pages come from.
 */
public final class ReadAhead {

    /** A smaller page is likely the last, as in each round of polling, and not worth a thread. */
    private static final int WORTHWHILE_EVENTS = 100;

    private final Supplier<List<Event>> pages;
    private @Nullable FutureTask<List<Event>> ahead;

    /** Reads nothing yet. */
    public ReadAhead(Supplier<List<Event>> pages) {
        this.pages = pages;
    }

    /** The next page, or what reading it has thrown. */
    public List<Event> next() throws InterruptedException {
        List<Event> page = ahead == null ? pages.get() : await(ahead);
        ahead = null;
        if (page.size() >= WORTHWHILE_EVENTS) {
            ahead = new FutureTask<>(pages::get);
            new Thread(ahead, "outbox-read-ahead").start();
        }
        return page;
    }

    private static List<Event> await(Future<List<Event>> reading) throws InterruptedException {
        try {
            return reading.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e.getCause());
        }
    }
}

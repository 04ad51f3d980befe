package dev.outboxcdc.relay.internal.table;

import dev.outboxcdc.relay.internal.checkpoint.Position;
import dev.outboxcdc.relay.internal.database.Condition;
import dev.outboxcdc.relay.internal.database.Session;
import dev.outboxcdc.relay.internal.event.Event;
import dev.outboxcdc.relay.internal.publish.Publisher;
import java.util.List;

/** Publishes from the table, snapshot to snapshot. */
public final class TableSource {

    private static final long BUSY_PAUSE_MILLIS = 10;
    private static final long IDLE_PAUSE_MILLIS = 80;
    private static final long BACKLOG_EVENTS = 1_000;

    private final Session session;
    private final Publisher<Position> publisher;
    private Position position;
    private long lastLookNanos = System.nanoTime();
    private long pauseMillis;
    private long published;

    /** Goes on from a position. */
    public TableSource(Session session, Publisher<Position> publisher, Position from) {
        this.session = session;
        this.publisher = publisher;
        this.position = from.withoutStream();
    }

    /** Pauses, the longer the less there was to do last time, and then catches up. */
    public void poll() throws InterruptedException {
        Thread.sleep(pauseMillis);
        long before = published;
        catchUp();
        if (published == before) {
            pauseMillis = Math.min(IDLE_PAUSE_MILLIS, pauseMillis + BUSY_PAUSE_MILLIS);
        } else {
            pauseMillis = published - before >= BACKLOG_EVENTS ? 0 : BUSY_PAUSE_MILLIS;
        }
    }

    /** Publishes all that has committed by now, and returns the position that follows it. */
    public Position catchUp() throws InterruptedException {
        Position.Partial partial = position.partial();
        if (partial != null) {
            publish(Span.between(session, position.snapshot(), partial.snapshot()), partial.upTo());
        }
        long lookNanos = System.nanoTime();
        publish(Span.since(session, position.snapshot()), 0);
        lastLookNanos = lookNanos;
        publisher.hurry();
        return position;
    }

    /** How many events it has handed to the publisher. */
    public long published() {
        return published;
    }

    private void publish(Span span, long after) throws InterruptedException {
        if (span.events() > 0) {
            makeDurable();
        }
        ReadAhead pages = new ReadAhead(new Pages(session, span, after, Condition.ALWAYS)::next);
        for (List<Event> page = pages.next(); !page.isEmpty(); page = pages.next()) {
            for (Event event : page) {
                // The table holds no commit time. The last look, which missed the event, is a bound on it.
                publisher.publish(event, lastLookNanos);
            }
            published += page.size();
            publisher.mark(
                    position.partlyTo(span.until(), page.get(page.size() - 1).position()));
        }
        position = Position.ofTable(span.lsn(), span.until());
        publisher.mark(position);
    }

    /**
     * A row that was written with {@code synchronous_commit = off} is visible before it is on disk, and a crash could
     * take back an event that is already on Kafka. A flushed commit of our own flushes all before it.
     */
    private void makeDurable() {
        session.execute("SELECT pg_logical_emit_message(true, 'outbox-cdc-flush', '')");
    }
}

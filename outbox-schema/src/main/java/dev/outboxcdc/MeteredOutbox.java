package dev.outboxcdc;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Counts and times another outbox's appends. */
final class MeteredOutbox implements Outbox {

    private final Outbox outbox;
    private final MeterRegistry registry;
    private final Counter appendedEvents;
    private final Timer succeeded;
    private final Timer conflicted;
    private final Timer failed;

    MeteredOutbox(Outbox outbox, String source, MeterRegistry registry) {
        this.outbox = outbox;
        this.registry = registry;
        this.appendedEvents = Counter.builder("outbox.writer.events")
                .description("Events appended, including those whose transaction then rolled back")
                .tag("source", source)
                .register(registry);
        this.succeeded = appendTimer(registry, source, "success");
        this.conflicted = appendTimer(registry, source, "conflict");
        this.failed = appendTimer(registry, source, "error");
    }

    @Override
    public List<AppendedEvent> append(Connection connection, List<OutboxEvent> events) throws SQLException {
        Timer.Sample sample = Timer.start(registry);
        Timer outcome = failed;
        try {
            List<AppendedEvent> appended = outbox.append(connection, events);
            appendedEvents.increment(appended.size());
            outcome = succeeded;
            return appended;
        } catch (VersionConflictException e) {
            outcome = conflicted;
            throw e;
        } finally {
            sample.stop(outcome);
        }
    }

    private static Timer appendTimer(MeterRegistry registry, String source, String outcome) {
        return Timer.builder("outbox.writer.append")
                .description("Calls of append, including the wait for their aggregates' locks")
                .tags("source", source, "outcome", outcome)
                .register(registry);
    }
}

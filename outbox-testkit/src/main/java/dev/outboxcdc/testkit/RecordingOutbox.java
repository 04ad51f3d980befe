package dev.outboxcdc.testkit;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.VersionConflictException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An outbox in memory, to unit-test a service that appends. It numbers each aggregate's events, and refuses a wrong
 * expected version, a used id and an event without an aggregate; a refused call records nothing. It never touches the
 * connection, so it sees no rollback, and it leaves the other checks to the real table. Safe for use by many threads.
 */
public final class RecordingOutbox implements Outbox {
    private static final String CHECK_VIOLATION = "23514";
    private static final String UNIQUE_VIOLATION = "23505";

    private record Aggregate(@Nullable String tenant, String type, String id) {}

    private final List<OutboxEvent> recorded = new ArrayList<>();
    private final Map<Aggregate, Long> versions = new HashMap<>();
    private final Set<UUID> ids = new HashSet<>();

    @Override
    public synchronized List<AppendedEvent> append(@Nullable Connection connection, List<OutboxEvent> events)
            throws SQLException {
        Map<Aggregate, Long> newVersions = new HashMap<>();
        Set<UUID> newIds = new HashSet<>();
        List<AppendedEvent> appended = new ArrayList<>();
        for (OutboxEvent event : events) {
            Aggregate aggregate = aggregateOf(event);
            long version = newVersions.getOrDefault(aggregate, versions.getOrDefault(aggregate, 0L));
            Long expected = event.expectedVersion();
            if (expected != null && expected != version) {
                throw new VersionConflictException(event, version);
            }
            UUID id = Objects.requireNonNullElseGet(event.id(), UUID::randomUUID);
            if (ids.contains(id) || !newIds.add(id)) {
                throw new SQLException("The outbox already holds an event with the id " + id, UNIQUE_VIOLATION);
            }
            newVersions.put(aggregate, version + 1);
            appended.add(new AppendedEvent(id, version + 1));
        }
        recorded.addAll(events);
        versions.putAll(newVersions);
        ids.addAll(newIds);
        return List.copyOf(appended);
    }

    /** The events so far, in the order of their appends. */
    public synchronized List<OutboxEvent> events() {
        return List.copyOf(recorded);
    }

    private static Aggregate aggregateOf(OutboxEvent event) throws SQLException {
        String type = event.aggregateType();
        String id = event.aggregateId();
        if (type == null || id == null) {
            throw new SQLException("The event " + event.type() + " needs an aggregate: call about()", CHECK_VIOLATION);
        }
        return new Aggregate(event.tenant(), type, id);
    }
}

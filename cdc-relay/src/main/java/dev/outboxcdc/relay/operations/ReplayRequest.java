package dev.outboxcdc.relay.operations;

import dev.outboxcdc.relay.internal.database.Condition;
import java.time.ZoneId;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Which events to publish again, and where. It is immutable: each method returns a new request. */
public final class ReplayRequest {

    /** Where the events begin. */
    sealed interface Start {}

    record FromLsn(String lsn) implements Start {}

    record Since(String time, ZoneId zone) implements Start {}

    record OneEvent(UUID id) implements Start {}

    private final Start start;
    private final @Nullable AggregateName aggregate;
    private final @Nullable String type;
    private final @Nullable String topic;

    private ReplayRequest(
            Start start, @Nullable AggregateName aggregate, @Nullable String type, @Nullable String topic) {
        this.start = start;
        this.aggregate = aggregate;
        this.type = type;
        this.topic = topic;
    }

    /** All that committed after a WAL offset such as {@code 0/16B3748}. */
    public static ReplayRequest fromLsn(String lsn) {
        return new ReplayRequest(new FromLsn(lsn), null, null, null);
    }

    /**
     * All that committed after a time, as people type it: {@code 2h}, {@code 90 minutes}, {@code 2027-01-02}, {@code
     * 2027-01-02 10:00} or {@code 2027-01-02T10:00:00Z}.
     *
     * @param zone that of a time without an offset
     */
    public static ReplayRequest since(String time, ZoneId zone) {
        return new ReplayRequest(new Since(time, zone), null, null, null);
    }

    /** One event. */
    public static ReplayRequest event(UUID id) {
        return new ReplayRequest(new OneEvent(id), null, null, null);
    }

    /** Only the events of this aggregate. */
    public ReplayRequest ofAggregate(AggregateName name) {
        return new ReplayRequest(start, name, type, topic);
    }

    /** Only the events of this type, such as {@code order.created.v1}. */
    public ReplayRequest ofType(String eventType) {
        Input.text("event type", eventType, 255);
        return new ReplayRequest(start, aggregate, eventType, topic);
    }

    /** To this topic, in place of each event's own. */
    public ReplayRequest toTopic(String otherTopic) {
        Input.topic(otherTopic);
        return new ReplayRequest(start, aggregate, type, otherTopic);
    }

    Start start() {
        return start;
    }

    @Nullable
    AggregateName aggregate() {
        return aggregate;
    }

    @Nullable
    String topic() {
        return topic;
    }

    Condition filter() {
        Condition filter = aggregate == null ? Condition.ALWAYS : aggregate.condition();
        return type == null ? filter : filter.and(Condition.of("type = ?", type));
    }

    /** What follows the start in a description. */
    String narrowing() {
        return (aggregate == null ? "" : ", of the aggregate " + aggregate)
                + (type == null ? "" : ", of the type " + type)
                + (topic == null ? "" : ", to the topic " + topic);
    }
}

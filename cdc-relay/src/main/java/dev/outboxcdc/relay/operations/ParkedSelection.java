package dev.outboxcdc.relay.operations;

import dev.outboxcdc.relay.internal.database.Condition;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Which parked events an operation is for. */
public final class ParkedSelection {

    private final Condition condition;
    private final String description;
    private final @Nullable UUID event;

    private ParkedSelection(Condition condition, String description, @Nullable UUID event) {
        this.condition = condition;
        this.description = description;
        this.event = event;
    }

    /** All of them. */
    public static ParkedSelection all() {
        return new ParkedSelection(Condition.ALWAYS, "all refused events", null);
    }

    /** Those that are bound for one topic. */
    public static ParkedSelection topic(String topic) {
        Input.topic(topic);
        return new ParkedSelection(Condition.of("destination = ?", topic), "the refused events for " + topic, null);
    }

    /** One event. */
    public static ParkedSelection event(UUID id) {
        return new ParkedSelection(Condition.of("id = ?", id), "event " + id, id);
    }

    Condition condition() {
        return condition;
    }

    @Nullable
    UUID event() {
        return event;
    }

    @Override
    public String toString() {
        return description;
    }
}

package dev.outboxcdc.relay.operations;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How the table, the topics and an inbox compare.
 *
 * @param ok whether nothing is misordered, and nothing missing or not applied that has not been sent again
 * @param checked the events that should have reached Kafka
 * @param repeated records beyond each event's first, which at-least-once delivery allows
 * @param misordered events that first came after a later one of their aggregate, other than by a replay or a repair
 * @param expired events that are not on Kafka, where retention or compaction may have removed them
 * @param inFlight events that are unsent or parked, and so were not checked
 * @param notApplied events that the consumer has read and not applied
 * @param notConsumed events that the consumer has not read, or whose topic it does not read
 * @param repaired events that were sent again
 * @param examples the first 20 of each kind
 */
public record VerifyResult(
        boolean ok,
        List<String> topics,
        long checked,
        long missing,
        long repeated,
        long misordered,
        long expired,
        long inFlight,
        long notApplied,
        long notConsumed,
        long repaired,
        List<Discrepancy> examples) {

    /** What can be wrong with an event. */
    public enum Kind {
        MISSING,
        MISORDERED,
        NOT_APPLIED
    }

    /**
     * One event with something wrong.
     *
     * @param inboxState null unless it is not applied
     */
    public record Discrepancy(
            Kind kind, UUID id, String topic, @Nullable String inboxState) {}
}

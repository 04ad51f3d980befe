package dev.outboxcdc.relay.operations;

import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/**
 * How a verification asks a consumer's inbox about events.
 *
 * @param consumerGroup the consumer's Kafka group. Only records before its committed offsets are asked about, so neither
 *     its lag nor a topic that it does not read raises an alarm.
 * @param notApplied takes up to some thousand events, and returns those whose effects are outstanding
 */
public record InboxCheck(String consumerGroup, Function<List<Asked>, List<NotApplied>> notApplied) {

    /** An event, as an inbox knows it. */
    public record Asked(String source, UUID id) {}

    /**
     * An event that has had no effect yet.
     *
     * @param state the inbox's word for where it stands
     * @param unknown whether the inbox has no trace of it, so that a repair should send it again
     */
    public record NotApplied(UUID id, String state, boolean unknown) {}
}

package dev.outboxcdc.inbox;

/**
 * Where a run of deliveries comes from.
 *
 * @param generation how often the consumer had been reset before they were read
 * @param startOffset where this instance began to read their partition, or -1 for held events
 */
record Origin(long generation, long startOffset) {
    static Origin heldEvents(long generation) {
        return new Origin(generation, -1);
    }

    boolean isKafka() {
        return startOffset >= 0;
    }
}

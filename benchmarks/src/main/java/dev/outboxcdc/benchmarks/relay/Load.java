package dev.outboxcdc.benchmarks.relay;

/**
 * The shape of a backlog.
 *
 * @param topics the number of aggregate types, each of which has a topic
 */
record Load(int events, int eventsPerTransaction, int payloadBytes, int topics) {

    static final Load SINGLE = new Load(1_000_000, 1, 250, 1);
    static final Load BATCHED = new Load(1_000_000, 100, 250, 1);
    static final Load FOUR_KB = new Load(300_000, 1, 4_096, 1);

    /** One topic has six partitions. Many have one each, which is already as much as a small broker likes. */
    int partitions() {
        return topics == 1 ? 6 : 1;
    }

    @Override
    public String toString() {
        return "%,d events of %,d bytes, %,d a transaction, %d topic(s)"
                .formatted(events, payloadBytes, eventsPerTransaction, topics);
    }
}

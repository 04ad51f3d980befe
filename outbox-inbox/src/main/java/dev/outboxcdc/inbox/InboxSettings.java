package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.List;

/** The checked choices of an {@link InboxBuilder}, which describes each. */
record InboxSettings(
        String consumer,
        List<String> topics,
        boolean ordered,
        int concurrency,
        int batchSize,
        Duration handlerTimeout,
        Duration idRetention,
        RetryPolicy retry) {}

package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What currently keeps each part of an inbox from working. An outage is logged when it begins and when it ends. */
final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    private static final RetryPolicy BACK_OFF =
            new RetryPolicy(1, Duration.ofMillis(100), Duration.ofSeconds(3), Duration.ZERO);

    private record Problem(String message, int repeats) {}

    private final Map<Object, Problem> byReporter = new ConcurrentHashMap<>();
    private final String consumer;
    private final InboxMetrics metrics;

    Problems(String consumer, InboxMetrics metrics) {
        this.consumer = consumer;
        this.metrics = metrics;
    }

    /** Returns how long the reporter should wait before it tries again. */
    Duration report(Object reporter, InboxMetrics.ErrorKind kind, String message) {
        metrics.error(kind);
        if (!messages().contains(message)) {
            LOG.warn("Inbox {} is waiting, and will keep trying. {}", consumer, message);
        }
        Problem problem = byReporter.merge(
                reporter, new Problem(message, 1), (earlier, now) -> new Problem(message, earlier.repeats() + 1));
        return BACK_OFF.delayAfter(problem.repeats(), ThreadLocalRandom.current());
    }

    Duration report(Object reporter, InboxException database) {
        return report(reporter, InboxMetrics.ErrorKind.DATABASE, String.valueOf(database.getMessage()));
    }

    void clear(Object reporter) {
        if (byReporter.remove(reporter) != null && byReporter.isEmpty()) {
            LOG.info("Inbox {} is no longer waiting", consumer);
        }
    }

    List<String> messages() {
        return byReporter.values().stream()
                .map(Problem::message)
                .distinct()
                .sorted()
                .toList();
    }
}

package dev.outboxcdc.system.faults;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that outlast any fault, on a slow machine too. */
final class Patience {
    static final Duration LIMIT = Duration.ofMinutes(3);

    private Patience() {}

    static ConditionFactory await(String condition) {
        return Awaitility.await(condition)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .dontCatchUncaughtExceptions();
    }

    /** For a condition that needs a server which another fault may have taken away. */
    static ConditionFactory awaitThroughOutages(String condition) {
        return await(condition).ignoreExceptions();
    }
}

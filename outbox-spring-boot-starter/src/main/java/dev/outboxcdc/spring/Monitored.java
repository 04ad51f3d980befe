package dev.outboxcdc.spring;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A part that shows in Actuator's health endpoint, in terms that suit every version of Boot. */
interface Monitored {

    record Report(boolean ready, Map<String, ?> details) {
        static final Report STOPPED = new Report(false, Map.of("detail", "Not running"));

        String status() {
            return ready ? "UP" : "DOWN";
        }
    }

    String name();

    /** Answers from memory. */
    Report report();

    static Map<String, Monitored> byName(List<Monitored> parts) {
        return parts.stream().collect(Collectors.toMap(Monitored::name, Function.identity()));
    }
}

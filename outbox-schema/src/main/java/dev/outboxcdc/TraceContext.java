package dev.outboxcdc;

import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import java.util.LinkedHashMap;
import java.util.Map;

/** Stores the current OpenTelemetry span in an event's {@code traceparent} and {@code tracestate} extensions. */
final class TraceContext {

    private static final boolean OPEN_TELEMETRY_IS_PRESENT = isOpenTelemetryPresent();

    private TraceContext() {}

    /** Leaves the event as it is if it names a trace already, or if there is no current span. */
    static OutboxEvent addTo(OutboxEvent event) {
        return OPEN_TELEMETRY_IS_PRESENT && !event.extensions().containsKey("traceparent")
                ? CurrentSpan.addTo(event)
                : event;
    }

    private static boolean isOpenTelemetryPresent() {
        try {
            Class.forName("io.opentelemetry.api.trace.Span", false, TraceContext.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** A class of its own, so that it is loaded only where the optional dependency is. */
    private static final class CurrentSpan {

        static OutboxEvent addTo(OutboxEvent event) {
            Map<String, String> fields = new LinkedHashMap<>();
            W3CTraceContextPropagator.getInstance()
                    .inject(Context.current(), fields, (carrier, name, value) -> fields.put(name, value));
            OutboxEvent traced = event;
            for (Map.Entry<String, String> field : fields.entrySet()) {
                traced = traced.extension(field.getKey(), field.getValue());
            }
            return traced;
        }
    }
}

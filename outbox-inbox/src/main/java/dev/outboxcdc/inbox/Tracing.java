package dev.outboxcdc.inbox;

import java.sql.Connection;

/** Wraps a handler's call in a span, without making OpenTelemetry a required dependency. */
@FunctionalInterface
interface Tracing {
    void run(Delivery delivery, Handlers.Call call, Connection connection) throws Exception;

    static Tracing ifPresent(String consumer) {
        try {
            Class.forName("io.opentelemetry.api.GlobalOpenTelemetry", false, Tracing.class.getClassLoader());
            return OpenTelemetryTracing.global(consumer);
        } catch (ClassNotFoundException absent) {
            return (delivery, call, connection) -> call.run(connection);
        }
    }
}

package dev.outboxcdc.system.writing;

import static dev.outboxcdc.system.writing.Events.OUTBOX;
import static dev.outboxcdc.system.writing.Events.order;
import static dev.outboxcdc.system.writing.Events.versions;
import static dev.outboxcdc.system.writing.Transactions.begin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.Outbox;
import dev.outboxcdc.VersionConflictException;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OutboxExtension.class)
class ObservabilityTest {

    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String SPAN = "00f067aa0ba902b7";

    @Test
    void metricsCountEventsAndTimeCallsByOutcome(TestDatabase database) throws Exception {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        Outbox outbox = Outbox.builder("/orders").meterRegistry(registry).build();

        try (Connection connection = begin(database.migrate())) {
            outbox.append(connection, order(1));
            outbox.append(connection, List.of(order(1), order(2)));
            assertThatThrownBy(() -> outbox.append(connection, order(1).expectedVersion(0)))
                    .isInstanceOf(VersionConflictException.class);
            assertThatThrownBy(() -> outbox.append(connection, order(""))).isInstanceOf(SQLException.class);
        }

        assertThat(registry.get("outbox.writer.events")
                        .tag("source", "/orders")
                        .counter()
                        .count())
                .isEqualTo(3);
        assertThat(registry.get("outbox.writer.append").timers())
                .extracting(timer -> timer.getId().getTag("outcome") + " " + timer.count())
                .containsExactlyInAnyOrder("success 2", "conflict 1", "error 1");
    }

    @Test
    void currentSpanIsStoredUnlessTheEventNamesATrace(TestDatabase database) throws Exception {
        TraceState state = TraceState.builder().put("vendor", "x").build();
        Span span = Span.wrap(SpanContext.create(TRACE, SPAN, TraceFlags.getSampled(), state));

        try (Connection connection = begin(database.migrate())) {
            try (Scope scope = span.makeCurrent()) {
                OUTBOX.append(connection, List.of(order(1), order(1).extension("traceparent", "own")));
            }
            OUTBOX.append(connection, order(1));
            connection.commit();
        }

        assertThat(database.list(String.class, "SELECT extensions FROM outbox.events ORDER BY position"))
                .containsExactly(
                        "{\"tracestate\": \"vendor=x\", \"traceparent\": \"00-" + TRACE + "-" + SPAN + "-01\"}",
                        "{\"traceparent\": \"own\"}",
                        null);
    }

    @Test
    void writerNeedsNeitherMicrometerNorOpenTelemetry(TestDatabase database) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!entry.contains("micrometer") && !entry.contains("opentelemetry")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
                Connection connection = begin(database.migrate())) {
            assertThatThrownBy(() -> loader.loadClass(Span.class.getName())).isInstanceOf(ClassNotFoundException.class);
            loader.loadClass(BareService.class.getName())
                    .getMethod("placeOrder", Connection.class)
                    .invoke(null, connection);
        }
        assertThat(versions(database, "1")).containsExactly(1L);
    }

    /** Runs in the class loader that lacks the optional dependencies. */
    public static final class BareService {
        public static void placeOrder(Connection connection) throws SQLException {
            OUTBOX.append(connection, order(1).data(Map.of("id", 1)));
            connection.commit();
        }
    }
}

package dev.outboxcdc;

import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.outboxcdc.schema.OutboxSchema;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Appends events in the caller's transaction, so that they are published if and only if it commits.
 *
 * <pre>{@code
 * Outbox outbox = Outbox.forSource("/orders");
 * outbox.append(connection, OutboxEvent.ofType("order.created.v1").about("order", orderId).data(created));
 * connection.commit();
 * }</pre>
 *
 * <p>An outbox is thread-safe and holds no connection. It never commits, rolls back or closes the caller's.
 *
 * <p>An append locks its aggregates until the transaction ends, and blocks while another transaction holds one of
 * them. Under {@code REPEATABLE READ} or {@code SERIALIZABLE}, it fails with SQLSTATE 40001 if the aggregate got an
 * event after the transaction's snapshot.
 *
 * <p>Once an append has thrown, the transaction cannot commit, even if the exception is caught. Roll back, wholly or
 * to a savepoint from before the append.
 */
public interface Outbox {

    /** An outbox with default settings. The source is a URI reference that names the service, such as "/orders". */
    static Outbox forSource(String source) {
        return builder(source).build();
    }

    /** Like {@link #forSource}, with settings. */
    static Builder builder(String source) {
        return new Builder(source);
    }

    /**
     * Appends one event, in one round trip.
     *
     * @throws VersionConflictException if the aggregate is not at the event's expected version
     * @throws SQLException if the connection is in auto-commit mode, the event is refused or the database fails
     */
    default AppendedEvent append(Connection connection, OutboxEvent event) throws SQLException {
        return append(connection, Collections.singletonList(event)).get(0);
    }

    /**
     * Appends events in one round trip (one more for each 32 MiB). Events of one aggregate keep the list's order.
     * Aggregates are locked in a fixed order, so two such calls cannot deadlock with each other.
     *
     * @return each event's id and version, in the list's order
     * @throws VersionConflictException if an aggregate is not at an event's expected version
     * @throws SQLException if the connection is in auto-commit mode, an event is refused or the database fails
     */
    List<AppendedEvent> append(Connection connection, List<OutboxEvent> events) throws SQLException;

    /** The settings of an {@link Outbox}. */
    final class Builder {

        private final String source;
        private OutboxSchema schema = OutboxSchema.DEFAULT;
        private @Nullable PayloadSerializer serializer;
        private @Nullable MeterRegistry meterRegistry;

        private Builder(String source) {
            this.source = Objects.requireNonNull(source, "source");
        }

        /** The schema that holds the outbox, if it is not {@code outbox}. */
        public Builder schema(String name) {
            this.schema = new OutboxSchema(name);
            return this;
        }

        /** Replaces the default, a Jackson mapper that writes {@code java.time} values as ISO 8601 text. */
        public Builder serializer(PayloadSerializer serializer) {
            this.serializer = Objects.requireNonNull(serializer, "serializer");
            return this;
        }

        /** Records the {@code outbox.writer.*} metrics. Micrometer is needed only if this is called. */
        public Builder meterRegistry(MeterRegistry meterRegistry) {
            this.meterRegistry = Objects.requireNonNull(meterRegistry, "meterRegistry");
            return this;
        }

        /** Builds the outbox, without touching the database. */
        public Outbox build() {
            Outbox outbox = new JdbcOutbox(schema, source, serializer == null ? jackson() : serializer);
            return meterRegistry == null ? outbox : new MeteredOutbox(outbox, source, meterRegistry);
        }

        private static PayloadSerializer jackson() {
            return JsonMapper.builder()
                    .addModules(new JavaTimeModule(), new Jdk8Module())
                    .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
                    .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                    .build()::writeValueAsString;
        }
    }
}

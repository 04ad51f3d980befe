package dev.outboxcdc.relay.internal.debezium;

import io.debezium.config.Configuration;
import io.debezium.config.Field;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.PostgresPartition;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The connector's task, which runs the tap in place of the stock pipeline. Public for the engine's reflection. */
public final class TapTask extends PostgresConnectorTask {

    /** The engine makes its task by reflection, on the thread that runs it. */
    private static final ThreadLocal<Tap> HANDOVER = new ThreadLocal<>();

    private final Tap tap = Objects.requireNonNull(HANDOVER.get(), "The engine made its task on another thread");
    private @Nullable CdcSourceTaskContext<PostgresConnectorConfig> taskContext;

    static void handOver(Tap tap, Runnable engine) {
        HANDOVER.set(tap);
        try {
            engine.run();
        } finally {
            HANDOVER.remove();
        }
    }

    @Override
    public CdcSourceTaskContext<PostgresConnectorConfig> preStart(Configuration engineConfiguration) {
        taskContext = super.preStart(ConnectorSettings.of(tap.request()));
        return taskContext;
    }

    @Override
    protected Iterable<Field> getAllConfigurationFields() {
        return List.of();
    }

    /** Starts no coordinator, and connects only in {@link #doPoll}, where the engine can be stopped. */
    @Override
    @SuppressWarnings("NullAway") // The base class allows for a task without a coordinator.
    public ChangeEventSourceCoordinator<PostgresPartition, PostgresOffsetContext> start(Configuration configuration) {
        return null;
    }

    @Override
    public List<SourceRecord> doPoll() throws InterruptedException {
        tap.run(Objects.requireNonNull(taskContext));
        new CountDownLatch(1).await(); // until the engine is closed
        return List.of();
    }
}

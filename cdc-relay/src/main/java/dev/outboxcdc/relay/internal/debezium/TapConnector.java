package dev.outboxcdc.relay.internal.debezium;

import io.debezium.connector.postgresql.PostgresConnector;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.connect.connector.Task;

/** Debezium's PostgreSQL connector with the tap's task. Public because the engine makes it by reflection. */
public final class TapConnector extends PostgresConnector {

    @Override
    public Class<? extends Task> taskClass() {
        return TapTask.class;
    }

    /** The relay has checked the server and the slot. The stock check would also refuse some roles that can stream. */
    @Override
    public Config validate(Map<String, String> properties) {
        return new Config(List.of());
    }
}

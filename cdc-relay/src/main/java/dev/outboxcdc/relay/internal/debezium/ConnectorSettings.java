package dev.outboxcdc.relay.internal.debezium;

import dev.outboxcdc.relay.internal.config.DatabaseAddress;
import io.debezium.config.Configuration;
import java.util.HashMap;
import java.util.Map;

/** The connector's settings for a stream. */
final class ConnectorSettings {

    private ConnectorSettings() {}

    static Configuration of(StreamRequest request) {
        DatabaseAddress server = request.server();
        Map<String, String> settings = new HashMap<>();
        server.properties().forEach((name, value) -> settings.put("driver." + name, value));
        // Debezium joins these as host:port, which also restores a list of several servers.
        int lastPort = server.hosts().lastIndexOf(':');
        settings.put("database.hostname", server.hosts().substring(0, lastPort));
        settings.put("database.port", server.hosts().substring(lastPort + 1));
        settings.put("database.dbname", server.encodedDatabase());

        settings.put("topic.prefix", request.slot());
        settings.put("plugin.name", "pgoutput");
        settings.put("slot.name", request.slot());
        settings.put("publication.name", request.publication());
        // The relay reconnects by itself, and checks the slot each time.
        settings.put("slot.max.retries", "0");
        // Otherwise the driver confirms offsets that Kafka has not acknowledged.
        settings.put("lsn.flush.mode", "connector");
        return Configuration.from(settings);
    }
}

package dev.outboxcdc.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.internal.config.DatabaseAddress;
import dev.outboxcdc.relay.internal.config.Settings;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** The settings of one run: the environment's, over the file's, over the defaults. */
final class Configuration {

    private static final String DATABASE_URL = "outbox.database.url";
    private static final String BOOTSTRAP_SERVERS = "outbox.kafka.bootstrap-servers";
    private static final Map<String, String> VARIABLE_OF_KEY = Map.of(
            DATABASE_URL,
            "OUTBOX_DATABASE_URL",
            "outbox.database.user",
            "OUTBOX_DATABASE_USER",
            "outbox.database.password",
            "OUTBOX_DATABASE_PASSWORD",
            BOOTSTRAP_SERVERS,
            "OUTBOX_KAFKA_BOOTSTRAP_SERVERS",
            "outbox.http.port",
            "OUTBOX_HTTP_PORT",
            "outbox.relay.mode",
            "OUTBOX_RELAY_MODE");

    private final Config given;

    private Configuration(Config given) {
        this.given = given;
    }

    static Configuration read(@Nullable Path file, Map<String, String> environment) {
        Config given = file == null
                ? ConfigFactory.empty()
                : ConfigFactory.parseFile(
                        file.toFile(),
                        com.typesafe.config.ConfigParseOptions.defaults().setAllowMissing(false));
        for (Map.Entry<String, String> variable : VARIABLE_OF_KEY.entrySet()) {
            String value = environment.getOrDefault(variable.getValue(), "");
            if (!value.isEmpty()) {
                given = given.withValue(variable.getKey(), ConfigValueFactory.fromAnyRef(value, variable.getValue()));
            }
        }
        return new Configuration(given.resolve());
    }

    /** For a command that uses PostgreSQL and Kafka. */
    RelayConfig withKafka() {
        require(DATABASE_URL);
        require(BOOTSTRAP_SERVERS);
        return RelayConfig.from(given);
    }

    /** For a command that uses PostgreSQL alone. */
    RelayConfig withoutKafka() {
        require(DATABASE_URL);
        return offline();
    }

    /** For a command that connects to nothing. */
    RelayConfig offline() {
        return RelayConfig.from(given.withFallback(ConfigFactory.parseMap(
                Map.of(DATABASE_URL, "postgres://unset.invalid/unset", BOOTSTRAP_SERVERS, "unset.invalid:9092"))));
    }

    DataSource dataSource() throws SQLException {
        DatabaseAddress address = Settings.read(withoutKafka().toHocon()).database();
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(address.jdbcUrl());
        for (Map.Entry<String, String> property : address.properties().entrySet()) {
            source.setProperty(property.getKey(), property.getValue());
        }
        source.setSocketTimeout(0);
        return source;
    }

    private void require(String key) {
        if (!given.hasPath(key)) {
            throw Failure.wrongUse("Set " + VARIABLE_OF_KEY.get(key) + ", or " + key + " in the file of --config.");
        }
    }
}

package dev.outboxcdc.relay;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValueFactory;
import dev.outboxcdc.relay.internal.config.Settings;
import dev.outboxcdc.relay.internal.database.UnpooledDataSource;
import dev.outboxcdc.schema.OutboxSchema;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;

/**
 * The checked settings of one outbox: the keys under {@code outbox} in this library's {@code reference.conf}. Each way
 * to make one throws a {@link ConfigException} that names the key that is unknown, missing, illegal or unsafe. Only
 * {@code kafka.bootstrap-servers} may be missing until something needs Kafka.
 */
public final class RelayConfig {

    private final Config hocon;
    private final Settings settings;

    private RelayConfig(Config hocon) {
        this.hocon = hocon;
        this.settings = Settings.read(hocon);
    }

    /** Reads {@code application.conf} and the system properties. */
    public static RelayConfig load() {
        return from(ConfigFactory.load());
    }

    /** Reads the {@code outbox} section of the given configuration, over the defaults. */
    public static RelayConfig from(Config config) {
        return new RelayConfig(
                config.withFallback(Settings.defaults()).resolve().withOnlyPath("outbox"));
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** The schema that holds the outbox. */
    public OutboxSchema schema() {
        return settings.schema();
    }

    /** Where the relay finds new events. */
    public RelayMode mode() {
        return settings.mode();
    }

    /** A data source for the outbox's database, with no pool and no limit on how long a statement may take. */
    public DataSource dataSource() {
        return new UnpooledDataSource(settings.database());
    }

    /**
     * The settings by which any Kafka client reaches the brokers, passwords included.
     *
     * @throws ConfigException if {@code kafka.bootstrap-servers} is not set
     */
    public Map<String, Object> kafkaClientSettings() {
        Set<String> common = new HashSet<>(AdminClientConfig.configNames());
        common.retainAll(ConsumerConfig.configNames());
        return settings.kafka().sharedWith(common);
    }

    /** All settings, defaults and passwords included. */
    public Config toHocon() {
        return hocon;
    }

    Settings settings() {
        return settings;
    }

    /** Sets the same keys as a configuration file, whose comments in {@code reference.conf} explain them. */
    public static final class Builder {

        private Config values = ConfigFactory.empty("RelayConfig.Builder");

        private Builder() {}

        /** Sets {@code database.url}: a JDBC URL or a {@code postgres://} URI. */
        public Builder databaseUrl(String url) {
            return set("database.url", url);
        }

        /** Sets {@code database.user} and {@code database.password}. */
        public Builder credentials(String user, String password) {
            return set("database.user", user).set("database.password", password);
        }

        /** Sets {@code database.replication-url}. */
        public Builder replicationUrl(String url) {
            return set("database.replication-url", url);
        }

        /** Passes a setting to the JDBC driver. */
        public Builder databaseProperty(String name, String value) {
            return set("database.properties." + ConfigUtil.quoteString(name), value);
        }

        /** Sets {@code kafka.bootstrap-servers}. */
        public Builder bootstrapServers(String servers) {
            return set("kafka.bootstrap-servers", servers);
        }

        /** Passes a setting to the Kafka clients. */
        public Builder kafkaProperty(String name, String value) {
            return set("kafka.properties." + ConfigUtil.quoteString(name), value);
        }

        /** Sets {@code schema}. */
        public Builder schema(String name) {
            return set("schema", name);
        }

        /** Sets {@code topics.template}. */
        public Builder topicTemplate(String template) {
            return set("topics.template", template);
        }

        /** Sets {@code topics.create}. */
        public Builder createTopics(boolean create) {
            return set("topics.create", create);
        }

        /** Sets {@code topics.partitions}. */
        public Builder topicPartitions(int partitions) {
            return set("topics.partitions", partitions);
        }

        /** Sets {@code topics.replication-factor}. */
        public Builder topicReplicationFactor(int replicas) {
            return set("topics.replication-factor", replicas);
        }

        /** Sets {@code relay.mode}. */
        public Builder mode(RelayMode mode) {
            return set("relay.mode", mode.name());
        }

        /** Sets {@code relay.checkpoint-interval}. */
        public Builder checkpointInterval(Duration interval) {
            return set("relay.checkpoint-interval", interval.toMillis() + "ms");
        }

        /** Sets {@code relay.wal-budget}. */
        public Builder walBudgetBytes(long bytes) {
            return set("relay.wal-budget", bytes + "B");
        }

        /** Sets {@code relay.retention}. */
        public Builder retention(Duration retention) {
            return set("relay.retention", retention.toMillis() + "ms");
        }

        /** Sets the four keys under {@code relay.retry}. */
        public Builder retry(Duration firstDelay, Duration maxDelay, int maxAttempts, Duration maxTime) {
            return set("relay.retry.first-delay", firstDelay.toMillis() + "ms")
                    .set("relay.retry.max-delay", maxDelay.toMillis() + "ms")
                    .set("relay.retry.max-attempts", maxAttempts)
                    .set("relay.retry.max-time", maxTime.toMillis() + "ms");
        }

        /** Checks the settings together. */
        public RelayConfig build() {
            return from(values);
        }

        private Builder set(String key, Object value) {
            values = values.withValue("outbox." + key, ConfigValueFactory.fromAnyRef(value, "RelayConfig.Builder"));
            return this;
        }
    }
}

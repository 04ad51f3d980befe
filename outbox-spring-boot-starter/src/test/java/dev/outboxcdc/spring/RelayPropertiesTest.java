package dev.outboxcdc.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.typesafe.config.Config;
import dev.outboxcdc.relay.RelayConfig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.jdbc.datasource.lookup.IsolationLevelDataSourceRouter;

/** Reads settings only: no relay is started, and the pool never connects. */
class RelayPropertiesTest {

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
            .withPropertyValues(
                    "spring.datasource.url=jdbc:postgresql://db.invalid/shop",
                    "spring.datasource.username=shop",
                    "spring.datasource.password=secret",
                    "spring.kafka.bootstrap-servers[0]=a.invalid:1",
                    "spring.kafka.bootstrap-servers[1]=b.invalid:2");

    @Test
    void withoutPropertiesOfItsOwnTheRelayHasItsDefaultsAndTheApplicationsServers() {
        RelayConfig expected = RelayConfig.builder()
                .databaseUrl("jdbc:postgresql://db.invalid/shop")
                .credentials("shop", "secret")
                .bootstrapServers("a.invalid:1,b.invalid:2")
                .build();

        assertThat(read(application)).isEqualTo(expected.toHocon().getConfig("outbox"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"outbox.relay.wal-budget", "outbox.relay.walBudget", "Outbox.Relay.wal_budget"})
    void propertyIsFoundInAnySpelling(String name) {
        assertThat(read(application.withPropertyValues(name + "=1GiB")).getBytes("relay.wal-budget"))
                .isEqualTo(1 << 30);
    }

    @Test
    void environmentVariablesAreReadAndForeignOnesLeftAlone() {
        Map<String, Object> variables = Map.of(
                "OUTBOX_RELAY_MODE", "poll",
                "OUTBOX_RELAY_RETRY_MAXATTEMPTS", "3",
                "OUTBOX_KAFKA_BOOTSTRAP_SERVERS", "c.invalid:3",
                "OUTBOX_KAFKA_PROPERTIES_COMPRESSION_TYPE", "lz4",
                "OUTBOX_DATABASE_PROPERTIES_CONNECTTIMEOUT", "9",
                "OUTBOX_DATABASE_REPLICATION_URL", "",
                "OUTBOX_PORT", "tcp://service.invalid:80");

        Config config = read(application.withInitializer(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables))));

        assertThat(config.getString("relay.mode")).isEqualTo("poll");
        assertThat(config.getInt("relay.retry.max-attempts")).isEqualTo(3);
        assertThat(config.getString("kafka.bootstrap-servers")).isEqualTo("c.invalid:3");
        assertThat(section(config, "kafka.properties")).containsOnly(entry("compression.type", "lz4"));
        assertThat(section(config, "database.properties")).containsOnly(entry("connectTimeout", "9"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            outbox.relay.retension=1d                 | the nearest is "retention"
            outbox.topic.partitions=3                 | the nearest is "topics"
            outbox.relay=poll                         | outbox.relay
            outbox.relay.mode.name=poll               | outbox.relay.mode
            outbox.relay.retention=7                  | outbox.relay.retention
            outbox.kafka.properties.acks=1            | must be all
            spring.kafka.ssl.bundle=main              | under outbox.kafka.properties
            spring.kafka.ssl.key-store-location=gone  | spring.kafka.ssl.key-store-location must name a file
            """)
    void mistakeIsRefusedByName(String property, String complaint) {
        application
                .withPropertyValues(property)
                .run(context -> assertThatThrownBy(() -> new RelayProperties(context).toConfig())
                        .hasMessageContaining(complaint)
                        .hasMessageNotContaining("secret"));
    }

    @Test
    void startersOwnPropertiesAndEmptySectionsAreNoMistake() {
        assertThat(read(application.withPropertyValues(
                        "outbox.source=/a",
                        "outbox.relay.enabled=true",
                        "outbox.inbox.batch-size=2",
                        "outbox.topics=")))
                .isEqualTo(read(application));
    }

    @Test
    void securitySettingsAreInheritedAndTuningIsNot() {
        Config config = read(application.withPropertyValues(
                "spring.datasource.url=jdbc:postgresql://db.invalid/shop?autosave=always&sslmode=verify-full",
                "spring.datasource.hikari.data-source-properties.sslmode=disable",
                "spring.datasource.hikari.data-source-properties.sslrootcert=/ca.pem",
                "spring.datasource.hikari.data-source-properties.cachePrepStmts=true",
                "spring.kafka.security.protocol=SSL",
                "spring.kafka.producer.security.protocol=SASL_SSL",
                "spring.kafka.consumer.security.protocol=PLAINTEXT",
                "spring.kafka.ssl.trust-store-location=file:/trust.p12",
                "spring.kafka.properties.sasl.mechanism=PLAIN",
                "spring.kafka.properties.ssl.protocol=TLSv1.2",
                "spring.kafka.properties.schema.registry.url=none",
                "spring.kafka.producer.properties.acks=1",
                "outbox.kafka.properties.ssl.protocol=TLSv1.3"));

        assertThat(config.getString("database.url")).isEqualTo("jdbc:postgresql://db.invalid/shop?sslmode=verify-full");
        assertThat(section(config, "database.properties")).containsOnly(entry("sslrootcert", "/ca.pem"));
        assertThat(section(config, "kafka.properties"))
                .containsOnly(
                        entry("security.protocol", "SASL_SSL"),
                        entry("ssl.truststore.location", "/trust.p12"),
                        entry("sasl.mechanism", "PLAIN"),
                        entry("ssl.protocol", "TLSv1.3"));
    }

    @Test
    void credentialsNeverGoToAnotherServerOrUser() {
        Config elsewhere = read(application.withPropertyValues(
                "outbox.database.url=postgres://other.invalid/shop",
                "outbox.kafka.bootstrap-servers=other.invalid:1",
                "spring.kafka.properties.sasl.jaas.config=secret"));
        Config otherUser = read(application.withPropertyValues("outbox.database.user=relay"));

        assertThat(elsewhere.root().render()).doesNotContain("secret");
        assertThat(otherUser.root().render()).doesNotContain("secret").contains("db.invalid");
    }

    @Test
    void serviceConnectionsComeBeforeTheApplicationsProperties() {
        record Details(String getJdbcUrl, String getUsername, String getPassword) implements JdbcConnectionDetails {}

        Config config = read(application
                .withBean(
                        JdbcConnectionDetails.class,
                        () -> new Details("jdbc:postgresql://container.invalid/test", "test", "pw"))
                .withBean(KafkaConnectionDetails.class, () -> () -> List.of("container.invalid:1")));

        assertThat(config.getString("database.url")).isEqualTo("jdbc:postgresql://container.invalid/test");
        assertThat(config.getString("database.user")).isEqualTo("test");
        assertThat(config.getString("database.password")).isEqualTo("pw");
        assertThat(config.getString("kafka.bootstrap-servers")).isEqualTo("container.invalid:1");
    }

    @Test
    void springKafkaLeadsToTheSameSettings() {
        assertThat(read(application.withConfiguration(AutoConfigurations.of(KafkaAutoConfiguration.class))))
                .isEqualTo(read(application));
    }

    @Test
    void dataSourceWithoutAnAddressAsksForOne() {
        application
                .withBean(DataSource.class, () -> {
                    var router = new IsolationLevelDataSourceRouter();
                    router.setTargetDataSources(Map.of());
                    router.setDefaultTargetDataSource(new SimpleDriverDataSource());
                    return router;
                })
                .run(context -> assertThatThrownBy(() -> new RelayProperties(context).toConfig())
                        .hasMessageContaining("Set outbox.database.url"));
    }

    private static Config read(ApplicationContextRunner application) {
        AtomicReference<Config> config = new AtomicReference<>();
        application.run(
                context -> config.set(new RelayProperties(context).toConfig().toHocon()));
        return config.get().getConfig("outbox");
    }

    private static Map<String, Object> section(Config config, String key) {
        return config.getObject(key).unwrapped();
    }
}

package dev.outboxcdc.spring;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Runs the relay where {@code cdc-relay} is on the class path. */
@AutoConfiguration
@ConditionalOnClass(Relay.class)
@ConditionalOnBooleanProperty(name = "outbox.relay.enabled", matchIfMissing = true)
final class RelayAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    RelayConfig outboxRelayConfig(ApplicationContext context) {
        return new RelayProperties(context).toConfig();
    }

    @Bean
    @DependsOnDatabaseInitialization
    RelayLifecycle outboxRelay(RelayConfig config, ObjectProvider<MeterRegistry> registries) {
        return new RelayLifecycle(config, () -> registries.getIfAvailable(() -> Metrics.globalRegistry));
    }
}

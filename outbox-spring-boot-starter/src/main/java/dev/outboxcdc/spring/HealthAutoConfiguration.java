package dev.outboxcdc.spring;

import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the health components {@code outbox/relay} and {@code outbox/inbox}. Boot 4 has moved the types for that. */
@AutoConfiguration(after = {RelayAutoConfiguration.class, InboxAutoConfiguration.class})
@ConditionalOnBooleanProperty(name = "management.health.outbox.enabled", matchIfMissing = true)
final class HealthAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(Monitored.class)
    @ConditionalOnClass(HealthIndicator.class)
    static class Boot4 {
        @Bean
        CompositeHealthContributor outboxHealthContributor(List<Monitored> parts) {
            return CompositeHealthContributor.fromMap(Monitored.byName(parts), Boot4::indicator);
        }

        private static HealthIndicator indicator(Monitored part) {
            return () -> {
                Monitored.Report report = part.report();
                return Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(Monitored.class)
    @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
    static class Boot3 {
        @Bean
        org.springframework.boot.actuate.health.CompositeHealthContributor outboxHealthContributor(
                List<Monitored> parts) {
            return org.springframework.boot.actuate.health.CompositeHealthContributor.fromMap(
                    Monitored.byName(parts), Boot3::indicator);
        }

        private static org.springframework.boot.actuate.health.HealthIndicator indicator(Monitored part) {
            return () -> {
                Monitored.Report report = part.report();
                return org.springframework.boot.actuate.health.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}

package dev.outboxcdc.spring;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.outboxcdc.inbox.Inbox;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** Runs an inbox for each {@link InboxConsumer}. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "outbox.inbox.enabled", matchIfMissing = true)
final class InboxAutoConfiguration {

    /** Below any order that an application's own customizer is likely to have. */
    private static final int FIRST = Ordered.HIGHEST_PRECEDENCE;

    @Bean
    @ConditionalOnMissingClass("dev.outboxcdc.inbox.Inbox")
    SmartInitializingSingleton outboxInboxIsMissing(ListableBeanFactory beans) {
        return () -> Assert.state(
                ConsumerBean.findAll(beans).isEmpty(),
                "An @InboxConsumer needs the dependency dev.outboxcdc:outbox-inbox");
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Inbox.class)
    static class Consumers {
        @Bean
        @DependsOnDatabaseInitialization
        InboxLifecycle outboxInboxes(ApplicationContext context) {
            return new InboxLifecycle(new InboxFactory(context));
        }

        @Bean
        @Order(FIRST)
        InboxCustomizer outboxInboxMetrics(ObjectProvider<MeterRegistry> registries) {
            return (consumer, builder) -> registries.ifAvailable(builder::meterRegistry);
        }

        /** The application's mapper knows its modules and names, but by default would round an amount silently. */
        @Bean
        @Order(FIRST)
        InboxCustomizer outboxInboxJackson2(ObjectProvider<ObjectMapper> mappers) {
            return (consumer, builder) -> mappers.ifUnique(mapper -> {
                ObjectReader reader = mapper.reader()
                        .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                        .with(
                                DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                                DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
                builder.payloadReader(reader::readValue);
            });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({Inbox.class, JsonMapper.class})
    static class Jackson3 {
        @Bean
        @Order(FIRST + 1)
        InboxCustomizer outboxInboxJackson3(ObjectProvider<JsonMapper> mappers) {
            return (consumer, builder) -> mappers.ifUnique(mapper -> {
                var reader = mapper.reader()
                        .without(tools.jackson.databind.DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                        .with(tools.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
                builder.payloadReader((payload, type) -> reader.forType(type).readValue(payload));
            });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({Inbox.class, OpenTelemetry.class})
    static class Tracing {
        @Bean
        @Order(FIRST)
        InboxCustomizer outboxInboxTracing(ObjectProvider<OpenTelemetry> instances) {
            return (consumer, builder) -> instances.ifUnique(builder::openTelemetry);
        }
    }
}

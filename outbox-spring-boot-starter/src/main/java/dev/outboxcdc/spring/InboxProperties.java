package dev.outboxcdc.spring;

import dev.outboxcdc.inbox.InboxBuilder;
import dev.outboxcdc.inbox.RetryPolicy;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** The properties under {@code outbox.inbox}. One that is not set keeps the inbox's own default. */
record InboxProperties(
        @Nullable Boolean enabled,
        @Nullable String schema,
        @Nullable Integer concurrency,
        @Nullable Integer batchSize,
        @Nullable Duration handlerTimeout,
        @Nullable Duration idRetention,
        @DefaultValue Retry retry,
        @DefaultValue Map<String, String> kafkaProperties) {

    record Retry(
            @Nullable Integer maxAttempts,
            @Nullable Duration firstDelay,
            @Nullable Duration maxDelay,
            @Nullable Duration giveUpAfter) {

        RetryPolicy over(RetryPolicy standard) {
            return new RetryPolicy(
                    Objects.requireNonNullElse(maxAttempts, standard.maxAttempts()),
                    Objects.requireNonNullElse(firstDelay, standard.firstDelay()),
                    Objects.requireNonNullElse(maxDelay, standard.maxDelay()),
                    Objects.requireNonNullElse(giveUpAfter, standard.giveUpAfter()));
        }
    }

    /** Refuses an unknown key. */
    static InboxProperties of(Environment environment) {
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return Binder.get(environment).bindOrCreate("outbox.inbox", Bindable.of(InboxProperties.class), strict);
    }

    void applyTo(InboxBuilder builder) {
        Optional.ofNullable(schema).ifPresent(builder::schema);
        Optional.ofNullable(concurrency).ifPresent(builder::concurrency);
        Optional.ofNullable(batchSize).ifPresent(builder::batchSize);
        Optional.ofNullable(handlerTimeout).ifPresent(builder::handlerTimeout);
        Optional.ofNullable(idRetention).ifPresent(builder::idRetention);
        builder.retry(retry.over(RetryPolicy.DEFAULT));
    }

    @Override
    public String toString() {
        return "outbox.inbox";
    }
}

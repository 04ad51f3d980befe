package dev.outboxcdc.relay.internal.leader;

import dev.outboxcdc.relay.RelayState;
import dev.outboxcdc.relay.internal.publish.PublishObserver;
import dev.outboxcdc.schema.OutboxSchema;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** The meters of a running relay. What the database knows, such as the backlog, is measured from there. */
final class RelayMeters implements PublishObserver, AutoCloseable {

    private static final int MAX_TOPIC_LABELS = 100;
    private static final Duration[] LATENCY_BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 1_000, 5_000, 30_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Health health;
    private final Tags tags;
    private final List<Meter> meters = new CopyOnWriteArrayList<>();
    private final Timer latency;
    private final Counter reconnects;
    private final Map<String, Counter> errorsByTopic = new HashMap<>();

    RelayMeters(MeterRegistry registry, OutboxSchema schema, Health health) {
        this.registry = registry;
        this.health = health;
        this.tags = Tags.of("schema", schema.name());
        latency = keep(Timer.builder("outbox.relay.latency")
                .description("From an event's commit to Kafka's acknowledgement")
                .serviceLevelObjectives(LATENCY_BUCKETS)
                .tags(tags)
                .register(registry));
        keep(FunctionCounter.builder("outbox.relay.published", latency, Timer::count)
                .description("Events that Kafka has acknowledged, repeats included")
                .tags(tags)
                .register(registry));
        reconnects = keep(Counter.builder("outbox.relay.reconnects")
                .description("Failures after which the relay started over")
                .tags(tags)
                .register(registry));
        flag(
                "outbox.relay.leader",
                "1 while this instance holds the lease",
                state -> state.phase().isLeader());
        flag("outbox.relay.ready", "1 while this instance is ready", RelayState::ready);
    }

    @Override
    public void acknowledged(long latencyNanos) {
        latency.record(Math.max(0, latencyNanos), TimeUnit.NANOSECONDS);
    }

    @Override
    public synchronized void failed(String topic) {
        // Writers choose topics, so the label needs a bound.
        boolean labelled = errorsByTopic.containsKey(topic) || errorsByTopic.size() < MAX_TOPIC_LABELS;
        errorsByTopic
                .computeIfAbsent(
                        labelled ? topic : "(other)",
                        label -> keep(Counter.builder("outbox.relay.errors")
                                .description("Sends that Kafka refused or did not answer")
                                .tags(tags.and("topic", label))
                                .register(registry)))
                .increment();
    }

    @Override
    public void waiting(String reason) {
        health.waiting(reason);
    }

    void reconnecting() {
        reconnects.increment();
    }

    @Override
    public void close() {
        meters.forEach(registry::remove);
    }

    private void flag(String name, String description, Predicate<RelayState> holds) {
        keep(Gauge.builder(name, () -> holds.test(health.state(System.nanoTime())) ? 1 : 0)
                .description(description)
                .tags(tags)
                .register(registry));
    }

    private <M extends Meter> M keep(M meter) {
        meters.add(meter);
        return meter;
    }
}

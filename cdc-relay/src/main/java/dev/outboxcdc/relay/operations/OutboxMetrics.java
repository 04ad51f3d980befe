package dev.outboxcdc.relay.operations;

import dev.outboxcdc.relay.RelayConfig;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gauges for what the database knows about an outbox, which stay true while its relay is dead.
 *
 * <pre>{@code
 * new OutboxMetrics(config).bindTo(registry);
 * }</pre>
 *
 * <p>A daemon thread reads the {@link Status} every five seconds, so a scrape never waits for the database. While that
 * cannot be read, {@code outbox.status.up} is 0 and the other gauges are NaN.
 */
public final class OutboxMetrics implements MeterBinder, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(OutboxMetrics.class);

    private final Operations operations;
    private final Duration interval;
    private final Tags tags;
    private final List<Runnable> removals = new ArrayList<>();
    private final Thread reader = new Thread(this::readRegularly, "outbox-metrics");
    private volatile @Nullable Status status;

    /** Connects to nothing until it is bound to a registry. */
    public OutboxMetrics(RelayConfig config) {
        this(config, Duration.ofSeconds(5));
    }

    OutboxMetrics(RelayConfig config, Duration interval) {
        this.operations = Operations.open(config);
        this.interval = interval;
        this.tags = Tags.of("schema", config.schema().name());
        reader.setDaemon(true);
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        List<Gauge.Builder<?>> gauges = new ArrayList<>(List.of(
                Gauge.builder("outbox.status.up", () -> status == null ? 0 : 1)
                        .description("1 while the database can be read"),
                gauge(
                                "outbox.oldest.unsent.age",
                                "Of the oldest event that is unsent or parked",
                                Status::oldestUnsentAgeSeconds)
                        .baseUnit("seconds"),
                gauge("outbox.backlog.events", "Events that no checkpoint covers yet", Status::backlog),
                gauge("outbox.wal.retained", "WAL that the slot holds back", OutboxMetrics::retainedWal)
                        .baseUnit("bytes"),
                gauge("outbox.wal.budget", "WAL that the slot may hold back", Status::walBudgetBytes)
                        .baseUnit("bytes"),
                gauge(
                        "outbox.leader.alive",
                        "1 while any relay holds the lease",
                        now -> now.leader().alive() ? 1 : 0),
                gauge(
                        "outbox.leader.ready",
                        "1 while that relay is ready",
                        now -> now.leader().ready() ? 1 : 0)));
        for (ParkedEvent.Cause cause : ParkedEvent.Cause.values()) {
            Stream.of(
                            gauge(
                                    "outbox.parked.events",
                                    "Parked events",
                                    now -> parked(now, cause)
                                            .mapToLong(Status.ParkedGroup::events)
                                            .sum()),
                            gauge(
                                    "outbox.parked.failed.events",
                                    "Parked events that are no longer retried",
                                    now -> parked(now, cause)
                                            .mapToLong(Status.ParkedGroup::failed)
                                            .sum()),
                            gauge(
                                            "outbox.oldest.parked.age",
                                            "Of the oldest parked event",
                                            now -> parked(now, cause)
                                                    .mapToDouble(Status.ParkedGroup::oldestAgeSeconds)
                                                    .max()
                                                    .orElse(0))
                                    .baseUnit("seconds"))
                    .forEach(gauge -> gauges.add(gauge.tag("cause", cause.name().toLowerCase(Locale.ROOT))));
        }
        for (Gauge.Builder<?> builder : gauges) {
            Gauge gauge = builder.tags(tags).register(registry);
            removals.add(() -> registry.remove(gauge));
        }
        if (reader.getState() == Thread.State.NEW) {
            reader.start();
        }
    }

    /** Removes the gauges and ends the thread. */
    @Override
    public synchronized void close() {
        reader.interrupt();
        operations.close();
        removals.forEach(Runnable::run);
    }

    private Gauge.Builder<?> gauge(String name, String description, ToDoubleFunction<Status> value) {
        return Gauge.builder(name, () -> {
                    Status latest = status;
                    return latest == null ? Double.NaN : value.applyAsDouble(latest);
                })
                .description(description);
    }

    private static double retainedWal(Status status) {
        Status.Slot slot = status.slot();
        return slot == null ? 0 : slot.retainedWalBytes();
    }

    private static Stream<Status.ParkedGroup> parked(Status status, ParkedEvent.Cause cause) {
        return status.parked().stream().filter(group -> group.cause() == cause);
    }

    private void readRegularly() {
        try {
            while (true) {
                read();
                Thread.sleep(interval.toMillis());
            }
        } catch (InterruptedException e) {
            LOG.trace("Stopped");
        }
    }

    private void read() {
        try {
            status = operations.status();
        } catch (RuntimeException e) {
            if (status != null && !Thread.currentThread().isInterrupted()) {
                LOG.warn("Cannot read the outbox's status. {}", e.getMessage());
            }
            status = null;
        }
    }
}

package dev.outboxcdc.spring;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayState;
import dev.outboxcdc.relay.operations.OutboxMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Starts and stops the relay with the application. A relay runs only once, so each start makes a new one. */
final class RelayLifecycle implements SmartLifecycle, Monitored {

    private final RelayConfig config;
    private final Supplier<MeterRegistry> registry;
    private @Nullable OutboxMetrics gauges;
    private volatile @Nullable Relay relay;

    RelayLifecycle(RelayConfig config, Supplier<MeterRegistry> registry) {
        this.config = config;
        this.registry = registry;
    }

    /** Below the web server and the inbox, so that the relay outlasts what appends. */
    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public synchronized void start() {
        if (relay == null) {
            relay = Relay.create(config, registry.get());
            relay.start();
            gauges = new OutboxMetrics(config);
            gauges.bindTo(registry.get());
        }
    }

    @Override
    public synchronized void stop() {
        if (gauges != null) {
            gauges.close();
            gauges = null;
        }
        if (relay != null) {
            relay.close();
            relay = null;
        }
    }

    @Override
    public boolean isRunning() {
        return relay != null;
    }

    @Override
    public String name() {
        return "relay";
    }

    @Override
    public Report report() {
        Relay current = relay;
        if (current == null) {
            return Report.STOPPED;
        }
        RelayState state = current.state();
        return new Report(state.ready(), Map.of("phase", state.phase(), "detail", state.detail()));
    }
}

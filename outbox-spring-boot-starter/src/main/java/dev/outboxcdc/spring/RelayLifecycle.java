package dev.outboxcdc.spring;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayState;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Starts and stops the relay with the application. A relay runs only once, so each start makes a new one. */
final class RelayLifecycle implements SmartLifecycle, Monitored {

    private final Supplier<Relay> factory;
    private volatile @Nullable Relay relay;

    RelayLifecycle(Supplier<Relay> factory) {
        this.factory = factory;
    }

    /** Below the web server and the inbox, so that the relay outlasts what appends. */
    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public synchronized void start() {
        if (relay == null) {
            relay = factory.get();
            relay.start();
        }
    }

    @Override
    public synchronized void stop() {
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

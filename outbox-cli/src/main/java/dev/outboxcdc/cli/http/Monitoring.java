package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayState;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What probes and Prometheus ask for. */
final class Monitoring {

    private Monitoring() {}

    static Map<String, Supplier<Response>> endpoints(Relay relay, PrometheusMeterRegistry registry) {
        return Map.of(
                "/health/live", () -> health(relay.state(), state -> state.phase() != RelayState.Phase.CLOSED),
                "/health/ready", () -> health(relay.state(), RelayState::ready),
                "/metrics", () -> Response.ok("text/plain; version=0.0.4", registry.scrape()));
    }

    private static Response health(RelayState state, Predicate<RelayState> up) {
        return Response.text(up.test(state) ? HTTP_OK : HTTP_UNAVAILABLE, state.phase() + ": " + state.detail());
    }
}

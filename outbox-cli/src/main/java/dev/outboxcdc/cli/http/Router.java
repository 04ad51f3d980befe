package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each request past the guard to whatever answers it. */
final class Router implements HttpHandler, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Router.class);

    private final boolean console;
    private final Guard guard;
    private final Map<String, Supplier<Response>> monitoring;
    private final Supplier<Api> newApi;
    private @Nullable Api api;

    Router(HttpSettings settings, RelayConfig config, Relay relay, PrometheusMeterRegistry registry) {
        this.console = settings.console();
        this.guard = new Guard(settings);
        this.monitoring = Monitoring.endpoints(relay, registry);
        this.newApi = () -> new Api(config, relay, registry);
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            answer(new Request(exchange)).sendTo(exchange);
        }
    }

    @Override
    public synchronized void close() {
        if (api != null) {
            api.close();
        }
    }

    private Response answer(Request request) throws IOException {
        try {
            return route(request);
        } catch (HttpError e) {
            return e.response();
        } catch (RuntimeException e) {
            LOG.error("An HTTP request failed", e);
            return Response.text(HTTP_INTERNAL_ERROR, "The request failed. The relay's log says why");
        }
    }

    private Response route(Request request) throws IOException {
        Supplier<Response> monitored = monitoring.get(request.path());
        if (monitored != null) {
            guard.admitToMonitoring(request);
            request.requireGet();
            return monitored.get();
        }
        if (!console) {
            throw new HttpError(HTTP_NOT_FOUND, "This relay serves only /health/live, /health/ready and /metrics");
        }
        if (request.path().startsWith("/api/")) {
            guard.admitToApi(request);
            return api().answer(request);
        }
        guard.admitToPage(request);
        request.requireGet();
        return Assets.at(request.path());
    }

    /** Made on first use, so that a relay whose console nobody opens never loads it or its JSON library. */
    private synchronized Api api() {
        if (api == null) {
            api = newApi.get();
        }
        return api;
    }
}

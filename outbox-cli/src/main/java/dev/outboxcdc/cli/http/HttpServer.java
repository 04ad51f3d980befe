package dev.outboxcdc.cli.http;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayException;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a relay's health, metrics and console. Binding is a step of its own, so that a taken port or an unsafe setting
 * shows before the relay starts. The server is the JDK's, which adds almost nothing to the relay's memory.
 */
public final class HttpServer implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
    private static final int MAX_REQUESTS_AT_ONCE = 64;

    /** The JDK's server takes its settings only as system properties. The time to send a request is in seconds. */
    private static final Map<String, String> SERVER_PROPERTIES = Map.of(
            "sun.net.httpserver.maxReqTime", "10",
            "sun.net.httpserver.maxReqHeaderSize", "32768",
            "sun.net.httpserver.nodelay", "true");

    private final RelayConfig config;
    private final HttpSettings settings;
    private final com.sun.net.httpserver.HttpServer server;
    private final ExecutorService threads = new ThreadPoolExecutor(
            0,
            MAX_REQUESTS_AT_ONCE,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            task -> new Thread(task, "outbox-http"));
    private @Nullable Router router;

    private HttpServer(RelayConfig config, HttpSettings settings) throws IOException {
        SERVER_PROPERTIES.forEach(System.getProperties()::putIfAbsent);
        this.config = config;
        this.settings = settings;
        this.server = com.sun.net.httpserver.HttpServer.create(settings.address(), 0);
    }

    /** Checks the settings under {@code outbox.http} and takes the port. */
    public static HttpServer bind(RelayConfig config) {
        HttpSettings settings = HttpSettings.read(config.toHocon());
        try {
            return new HttpServer(config, settings);
        } catch (IOException e) {
            throw new RelayException(
                    "Cannot listen on " + authority(settings, settings.address().getPort()) + ": " + e.getMessage()
                            + ". Choose another place with OUTBOX_HTTP_PORT (outbox.http.port) or OUTBOX_HTTP_HOST.",
                    e);
        }
    }

    /** Starts to answer requests. */
    public void serve(Relay relay, PrometheusMeterRegistry registry) {
        router = new Router(settings, config, relay, registry);
        server.createContext("/", router);
        server.setExecutor(threads);
        server.start();
        LOG.info(
                "Serving {} at http://{}/",
                settings.console() ? "the console, health and metrics" : "health and metrics",
                authority(settings, port()));
    }

    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        if (router != null) {
            router.close();
        }
    }

    private static String authority(HttpSettings settings, int port) {
        InetAddress host = settings.address().getAddress();
        return (host instanceof Inet6Address ? "[" + host.getHostAddress() + "]" : host.getHostAddress()) + ":" + port;
    }
}

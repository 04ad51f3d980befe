package dev.outboxcdc.cli.http;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayException;
import dev.outboxcdc.relay.RelayState;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a relay's health and metrics. Binding is cheap and serving is not, so they are two steps: a taken port shows
 * before the relay starts, and the first event does not wait for Jetty.
 */
public final class HttpServer implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
    private static final String LOOPBACK = "127.0.0.1";
    private static final String PORT = "outbox.http.port";

    private final ServerSocketChannel socket;
    private @Nullable Javalin javalin;

    private HttpServer(ServerSocketChannel socket) {
        this.socket = socket;
    }

    /** Checks the settings under {@code outbox.http} and takes the port. */
    public static HttpServer bind(RelayConfig config) {
        int port = port(config.toHocon());
        try {
            return new HttpServer(
                    ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
        } catch (IOException e) {
            throw new RelayException(
                    "Cannot listen on " + LOOPBACK + ":" + port + ": " + e.getMessage()
                            + ". Choose another port with OUTBOX_HTTP_PORT or " + PORT + ".",
                    e);
        }
    }

    /** Starts to answer requests. */
    public void serve(Relay relay, PrometheusMeterRegistry registry) {
        javalin = Javalin.create(config -> {
                    config.startup.showJavalinBanner = false;
                    config.startup.startupWatcherEnabled = false;
                    config.startup.showOldJavalinVersionWarning = false;
                    config.jetty.threadPool = threadPool();
                    config.jetty.addConnector(this::connector);
                    config.routes.get("/health/live", request -> {
                        RelayState state = relay.state();
                        health(request, state.phase() != RelayState.Phase.CLOSED, state);
                    });
                    config.routes.get("/health/ready", request -> {
                        RelayState state = relay.state();
                        health(request, state.ready(), state);
                    });
                    config.routes.get(
                            "/metrics",
                            request -> request.contentType("text/plain; version=0.0.4; charset=utf-8")
                                    .result(registry.scrape()));
                })
                .start();
        LOG.info(
                "Serving health and metrics at http://{}:{}/",
                LOOPBACK,
                socket.socket().getLocalPort());
    }

    @Override
    public void close() throws IOException {
        if (javalin != null) {
            javalin.stop();
        }
        socket.close();
    }

    private static void health(Context request, boolean up, RelayState state) {
        request.status(up ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
                .contentType("text/plain; charset=utf-8")
                .result(state.phase() + ": " + state.detail() + "\n");
    }

    private static QueuedThreadPool threadPool() {
        QueuedThreadPool pool = new QueuedThreadPool(8, 2);
        pool.setName("outbox-http");
        pool.setReservedThreads(0);
        return pool;
    }

    private ServerConnector connector(Server server, HttpConfiguration http) {
        ServerConnector connector = new ServerConnector(server, 0, 1, new HttpConnectionFactory(http));
        try {
            connector.open(socket);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return connector;
    }

    private static int port(Config config) {
        String text = config.getString(PORT).strip();
        if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 65_535) {
            throw new ConfigException.BadValue(config.getValue(PORT).origin(), PORT, "must be a port from 0 to 65535");
        }
        return Integer.parseInt(text);
    }
}

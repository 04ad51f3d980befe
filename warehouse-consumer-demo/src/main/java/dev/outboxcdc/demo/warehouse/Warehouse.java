package dev.outboxcdc.demo.warehouse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.zaxxer.hikari.HikariDataSource;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.demo.warehouse.Stock.OrderData;
import dev.outboxcdc.inbox.Inbox;
import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.operations.OutboxMetrics;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.flywaydb.core.Flyway;

/** Wires the service together: an inbox for the orders, and an embedded relay for the answers. */
public final class Warehouse implements AutoCloseable {
    private final HikariDataSource database = new HikariDataSource();
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Stock stock =
            new Stock(Outbox.builder("/warehouse").meterRegistry(metrics).build());
    private final Inbox inbox;
    private final Relay relay;
    private final OutboxMetrics backlogGauges;
    private final Javalin http;

    Warehouse(Config settings) {
        database.setJdbcUrl(settings.getString("outbox.database.url"));
        database.setUsername(settings.getString("outbox.database.user"));
        database.setPassword(settings.getString("outbox.database.password"));
        database.setConnectionTimeout(5_000);

        Map<String, String> kafka = Map.of("bootstrap.servers", settings.getString("outbox.kafka.bootstrap-servers"));
        inbox = Inbox.builder("warehouse", database, kafka)
                .topics("outbox.event.order")
                .on("order.created.v1", OrderData.class, (event, tx) -> stock.reserve(tx, event.data()))
                .on("order.cancelled.v1", OrderData.class, (event, tx) -> stock.release(tx, event.data()))
                // All orders meet in a few stock rows, where parallel batches would only wait for each other.
                .concurrency(1)
                .meterRegistry(metrics)
                .build();
        RelayConfig relayConfig = RelayConfig.from(settings);
        relay = Relay.create(relayConfig, metrics);
        backlogGauges = new OutboxMetrics(relayConfig);

        http = Javalin.create(server -> {
            server.jetty.host = settings.getString("warehouse.http.host");
            server.jetty.port = settings.getInt("warehouse.http.port");
            server.routes.get("/stock/{sku}", this::showStock);
            server.routes.get("/metrics", request -> request.result(metrics.scrape()));
            server.routes.get("/health/ready", request -> request.status(isReady() ? 200 : 503));
        });
    }

    /** Runs until the JVM is told to stop. The settings are in {@code application.conf}. */
    public static void main(String[] arguments) {
        // The threads of a half-started service would keep the JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            System.err.println("The warehouse cannot start: " + failure.getMessage());
            System.exit(1);
        });
        Warehouse warehouse = new Warehouse(ConfigFactory.load());
        Runtime.getRuntime().addShutdownHook(new Thread(warehouse::close));
        warehouse.start();
    }

    /** Migrates the service's own tables. Those of the outbox and the inbox are the {@code outbox} command's job. */
    void start() {
        Flyway.configure().dataSource(database).load().migrate();
        relay.start();
        backlogGauges.bindTo(metrics);
        inbox.start();
        http.start();
    }

    int port() {
        return http.port();
    }

    private void showStock(Context request) throws SQLException {
        String sku = request.pathParam("sku");
        try (Connection connection = database.getConnection()) {
            stock.available(connection, sku)
                    .ifPresentOrElse(
                            available -> request.json(Map.of("sku", sku, "available", available)),
                            () -> request.status(404).json(Map.of("error", "The warehouse has no such sku")));
        }
    }

    private boolean isReady() {
        return inbox.status().isReady() && relay.state().ready();
    }

    /** The inbox stops before the relay, which can then publish its last answers. */
    @Override
    public void close() {
        http.stop();
        inbox.close();
        relay.close();
        backlogGauges.close();
        database.close();
    }
}

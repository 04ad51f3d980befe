package dev.outboxcdc.demo.orders;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.zaxxer.hikari.HikariDataSource;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.demo.orders.OrderProgress.Answer;
import dev.outboxcdc.demo.orders.OrderProgress.Rejection;
import dev.outboxcdc.demo.orders.Orders.OrderData;
import dev.outboxcdc.inbox.Inbox;
import io.javalin.Javalin;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.util.Map;
import org.flywaydb.core.Flyway;

/** Wires the service together. It publishes nothing itself: {@code outbox relay} runs beside it. */
public final class OrderService implements AutoCloseable {
    private final HikariDataSource database = new HikariDataSource();
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Orders orders =
            new Orders(Outbox.builder("/orders").meterRegistry(metrics).build());
    private final Inbox results;
    private final Inbox confirmations;
    private final Javalin http;

    private OrderService(Config settings) {
        database.setJdbcUrl(settings.getString("database.url"));
        database.setUsername(settings.getString("database.user"));
        database.setPassword(settings.getString("database.password"));
        // Each inbox takes up to six connections, and requests need the rest.
        database.setMaximumPoolSize(20);
        database.setConnectionTimeout(5_000);

        Map<String, String> kafka = Map.of("bootstrap.servers", settings.getString("kafka.bootstrap-servers"));
        OrderProgress progress = new OrderProgress(orders);
        results = Inbox.builder("orders", database, kafka)
                .topics("outbox.event.order", "outbox.event.reservation")
                .on("order.created.v1", OrderData.class, progress::published)
                .on("stock.reserved.v1", Answer.class, progress::reserved)
                .on("stock.rejected.v1", Rejection.class, progress::rejected)
                .on("stock.released.v1", Answer.class, progress::released)
                .meterRegistry(metrics)
                .build();
        // A consumer of its own, so that a slow mail provider holds up no order.
        URI mailProvider = URI.create(settings.getString("mail-url"));
        confirmations = Inbox.builder("confirmations", database, kafka)
                .topics("outbox.event.order")
                .on("order.confirmed.v1", OrderData.class, new Confirmations(mailProvider))
                .meterRegistry(metrics)
                .build();

        http = Javalin.create(server -> {
            server.jetty.host = settings.getString("http.host");
            server.jetty.port = settings.getInt("http.port");
            new OrderApi(database, orders).configure(server);
            server.routes.post("/stand-in/mail", new MailStandIn(database));
            server.routes.get("/metrics", request -> request.result(metrics.scrape()));
            server.routes.get("/health/ready", request -> request.status(isReady() ? 200 : 503));
        });
    }

    /** Runs until the JVM is told to stop. The settings are in {@code application.conf}. */
    public static void main(String[] arguments) {
        // The threads of a half-started service would keep the JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            System.err.println("The order service cannot start: " + failure.getMessage());
            System.exit(1);
        });
        OrderService service = new OrderService(ConfigFactory.load().getConfig("orders"));
        Runtime.getRuntime().addShutdownHook(new Thread(service::close));
        service.start();
    }

    /** Migrates the service's own tables. Those of the outbox and the inbox are the {@code outbox} command's job. */
    private void start() {
        Flyway.configure().dataSource(database).load().migrate();
        http.start();
        results.start();
        confirmations.start();
    }

    private boolean isReady() {
        return results.status().isReady() && confirmations.status().isReady();
    }

    @Override
    public void close() {
        confirmations.close();
        results.close();
        http.stop();
        database.close();
    }
}

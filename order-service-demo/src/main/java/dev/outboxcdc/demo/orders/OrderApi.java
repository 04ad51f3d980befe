package dev.outboxcdc.demo.orders;

import com.fasterxml.jackson.databind.SerializationFeature;
import io.javalin.config.JavalinConfig;
import io.javalin.http.ConflictResponse;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.http.NotFoundResponse;
import io.javalin.json.JavalinJackson;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP API and its page. Each request is one transaction, and none needs Kafka. */
final class OrderApi {
    private static final Logger LOG = LoggerFactory.getLogger(OrderApi.class);
    private static final int MAX_BODY_BYTES = 16 * 1024;

    private final DataSource database;
    private final Orders orders;

    OrderApi(DataSource database, Orders orders) {
        this.database = database;
        this.orders = orders;
    }

    void configure(JavalinConfig server) {
        server.http.maxRequestSize = MAX_BODY_BYTES;
        server.jsonMapper(new JavalinJackson()
                .updateMapper(mapper -> mapper.disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)));
        server.staticFiles.add(files -> {
            files.directory = "/page";
            files.headers = Map.of("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
        });
        server.routes.post("/orders", this::place);
        server.routes.get("/orders", request -> request.json(Sql.transaction(database, orders::latest)));
        server.routes.get("/orders/{id}", this::show);
        server.routes.post("/orders/{id}/cancel", this::cancel);
        server.routes.get("/summary", request -> request.json(Summary.read(database)));
        server.routes.exception(
                HttpResponseException.class,
                (e, request) -> request.status(e.getStatus()).json(Map.of("error", e.getMessage())));
        server.routes.exception(SQLException.class, (e, request) -> {
            // The database's message may quote the order.
            LOG.warn("A transaction has failed with SQLSTATE {}", e.getSQLState());
            request.status(HttpStatus.SERVICE_UNAVAILABLE).json(Map.of("error", "The database failed. Try again."));
        });
    }

    private void place(Context request) throws SQLException {
        String key = IdempotencyKey.of(request);
        OrderRequest wanted = OrderRequest.parse(request.bodyAsBytes());
        Orders.Placement placed = Sql.transaction(database, connection -> orders.place(connection, key, wanted));
        if (!wanted.matches(placed.order())) {
            throw new ConflictResponse("This Idempotency-Key was used for another sku or quantity");
        }
        request.status(placed.isNew() ? HttpStatus.CREATED : HttpStatus.OK)
                .header("Location", "/orders/" + placed.order().id())
                .json(placed.order());
    }

    private void show(Context request) throws SQLException {
        UUID id = orderId(request);
        request.json(Sql.transaction(database, connection -> existing(connection, id)));
    }

    private void cancel(Context request) throws SQLException {
        UUID id = orderId(request);
        Order order = Sql.transaction(database, connection -> {
            orders.cancel(connection, id);
            return existing(connection, id);
        });
        if (order.status() != Order.Status.CANCELLED) {
            throw new ConflictResponse("An order with the status " + order.status() + " cannot be cancelled");
        }
        request.json(order);
    }

    private Order existing(Connection connection, UUID id) throws SQLException {
        return orders.find(connection, id).orElseThrow(() -> new NotFoundResponse("No order has the id " + id));
    }

    private static UUID orderId(Context request) {
        try {
            return UUID.fromString(request.pathParam("id"));
        } catch (IllegalArgumentException e) {
            throw new NotFoundResponse("No order has this id, which is not a UUID");
        }
    }
}

package dev.outboxcdc.demo.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.demo.orders.Orders.OrderData;
import dev.outboxcdc.inbox.InboxEvent;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import io.javalin.Javalin;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The service without Kafka: the tests play the inbox, and read the outbox's table. */
@ExtendWith(OutboxExtension.class)
class OrderApiTest {
    private static final String TWO_WIDGETS = "{\"sku\":\"widget\",\"quantity\":2}";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Orders ORDERS = new Orders(Outbox.forSource("/orders"));

    private static TestDatabase database;
    private static Javalin server;

    private interface Work {
        void run(Connection connection) throws SQLException;
    }

    private record Answer(int status, String body) {
        JsonNode json() throws Exception {
            return JSON.readTree(body);
        }
    }

    @BeforeAll
    static void start(TestDatabase fresh) {
        database = fresh.migrate();
        Flyway.configure().dataSource(database.dataSource()).load().migrate();
        server = Javalin.create(config -> {
                    new OrderApi(database.dataSource(), ORDERS).configure(config);
                    config.routes.post("/mail", new MailStandIn(database.dataSource()));
                })
                .start("127.0.0.1", 0);
    }

    @AfterAll
    static void stop() {
        server.stop();
    }

    @BeforeEach
    void empty() {
        database.execute("DELETE FROM timeline; DELETE FROM orders; DELETE FROM outbox.events");
    }

    @Test
    void anOrderIsPendingAndHasItsEvent() throws Exception {
        UUID id = place("key");

        assertThat(get("/orders/" + id).json().path("status").asText()).isEqualTo("PENDING");
        assertThat(database.value(
                        String.class, "SELECT concat_ws(' ', type, aggregate_id, payload) FROM outbox.events"))
                .isEqualTo("order.created.v1 %s {\"orderId\":\"%s\",\"sku\":\"widget\",\"quantity\":2}", id, id);
    }

    @Test
    void racingRequestsWithOneKeyMakeOneOrder() throws Exception {
        List<Answer> answers = Stream.generate(() -> send(order("key", TWO_WIDGETS))).limit(12).toList().stream()
                .map(CompletableFuture::join)
                .toList();

        String id = database.value(String.class, "SELECT id FROM orders");
        assertThat(answers)
                .allSatisfy(
                        answer -> assertThat(answer.json().path("id").asText()).isEqualTo(id));
        assertThat(answers).extracting(Answer::status).containsOnly(200, 201).containsOnlyOnce(201);
        assertThat(events()).containsExactly("order.created.v1");
    }

    @Test
    void aKeyCannotBeUsedForAnotherOrder() throws Exception {
        place("key");

        assertThat(send(order("key", " {\"quantity\": 2, \"sku\": \"widget\"}"))
                        .get()
                        .status())
                .isEqualTo(200);
        assertRefused(order("key", TWO_WIDGETS.replace('2', '3')), 409, "Idempotency-Key");
        assertRefused(order("key", TWO_WIDGETS.replace("widget", "gizmo")), 409, "Idempotency-Key");
        assertThat(events()).hasSize(1);
    }

    @Test
    void anOrderWhoseEventFailsIsNotPlaced() throws Exception {
        database.execute("ALTER TABLE outbox.events ADD CONSTRAINT broken CHECK (false)");
        try {
            assertRefused(order("key", TWO_WIDGETS), 503, "database");
        } finally {
            database.execute("ALTER TABLE outbox.events DROP CONSTRAINT broken");
        }
        assertThat(get("/orders").json()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sku      | {"quantity":2}
            sku      | {"sku":7,"quantity":2}
            sku      | {"sku":"","quantity":2}
            sku      | {"sku":"<b>widget</b>","quantity":2}
            sku      | {"sku":"a\\u0000","quantity":2}
            sku      | []
            sku      | ''
            quantity | {"sku":"widget"}
            quantity | {"sku":"widget","quantity":0}
            quantity | {"sku":"widget","quantity":"2"}
            quantity | {"sku":"widget","quantity":2.5}
            quantity | {"sku":"widget","quantity":4294967298}
            JSON     | {"sku":"widget","quantity":2
            JSON     | {"sku":"widget","quantity":2}{}
            JSON     | {"sku":"widget","quantity":2,"quantity":3}
            """)
    void aBadBodyIsRefusedByName(String name, String body) throws Exception {
        assertRefused(order("key", body), 400, name);
        assertThat(events()).isEmpty();
    }

    @Test
    void aMissingOrOverlongKeyIsRefusedByName() throws Exception {
        assertRefused(request("/orders").POST(BodyPublishers.ofString(TWO_WIDGETS)), 400, "Idempotency-Key");
        assertRefused(order("k".repeat(256), TWO_WIDGETS), 400, "Idempotency-Key");
    }

    @Test
    void aLargeBodyIsRefusedWithOrWithoutALength() throws Exception {
        String large = TWO_WIDGETS + " ".repeat(20_000);

        assertRefused(order("key", large), 413, "Large");
        assertRefused(
                order("key", "")
                        .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large.getBytes(UTF_8)))),
                413,
                "Large");
    }

    @Test
    void anUnknownOrderIsNotFound() throws Exception {
        assertRefused(request("/orders/" + UUID.randomUUID()), 404, "id");
        assertRefused(request("/orders/42"), 404, "id");
        assertRefused(cancel(UUID.randomUUID()), 404, "id");
    }

    @Test
    void cancellingTwiceAnnouncesItOnce() throws Exception {
        UUID id = place("key");
        inTransaction(connection -> ORDERS.confirm(connection, id));

        assertThat(send(cancel(id)).get())
                .isEqualTo(send(cancel(id)).get())
                .extracting(Answer::status)
                .isEqualTo(200);
        assertThat(events()).containsExactly("order.created.v1", "order.confirmed.v1", "order.cancelled.v1");
    }

    @Test
    void aLateAnswerDoesNotUndoACancellation() throws Exception {
        UUID reserved = place("one");
        UUID rejected = place("two");
        send(cancel(reserved)).get();
        send(cancel(rejected)).get();

        inTransaction(connection -> ORDERS.confirm(connection, reserved));
        inTransaction(connection -> ORDERS.reject(connection, rejected, "Not enough stock"));

        assertThat(get("/orders").json().findValuesAsText("status")).containsExactly("CANCELLED", "CANCELLED");
        assertThat(events()).doesNotContain("order.confirmed.v1");
    }

    @Test
    void aRejectedOrderCannotBeCancelled() throws Exception {
        UUID id = place("key");
        inTransaction(connection -> ORDERS.reject(connection, id, "Not enough stock"));

        assertRefused(cancel(id), 409, "REJECTED");
        assertThat(events()).containsExactly("order.created.v1");
    }

    @Test
    void aPublishedOrderIsPendingUntilTheWarehouseAnswers() throws Exception {
        UUID oldest = place("one");
        UUID next = place("two");
        database.execute("UPDATE orders SET placed_at = placed_at - interval '1 hour' WHERE id = ?", oldest);
        inTransaction(connection -> Timeline.add(connection, oldest, Timeline.Step.PUBLISHED));
        JsonNode waiting = get("/summary").json();

        inTransaction(connection -> ORDERS.confirm(connection, oldest));
        JsonNode answered = get("/summary").json();

        assertThat(waiting.path("pending").asInt()).isEqualTo(2);
        assertThat(waiting.path("oldestPendingId").asText()).isEqualTo(oldest.toString());
        assertThat(waiting.path("oldestPendingSeconds").asDouble()).isBetween(3600.0, 3900.0);
        assertThat(waiting.path("medianResultSeconds").isNull()).isTrue();
        assertThat(answered.path("oldestPendingId").asText()).isEqualTo(next.toString());
        assertThat(answered.path("medianResultSeconds").asDouble()).isBetween(3600.0, 3900.0);
    }

    @Test
    void aHandlerThatRunsAgainSendsNoSecondMail() throws Exception {
        UUID id = place("key");
        var event = new InboxEvent<>(
                "/orders",
                "e1",
                "order.confirmed.v1",
                id.toString(),
                2,
                null,
                Map.of(),
                new OrderData(id, "widget", 2));

        try (Connection connection = database.connect()) {
            connection.setAutoCommit(false);
            assertThatIOException().isThrownBy(() -> new Confirmations(uri("/nowhere")).handle(event, connection));
            new Confirmations(uri("/mail")).handle(event, connection);
            connection.rollback();
            new Confirmations(uri("/mail")).handle(event, connection);
            connection.commit();
        }

        assertThat(database.list(String.class, "SELECT * FROM sent_mail")).containsExactly("/orders e1");
        assertThat(get("/orders/" + id).json().findValuesAsText("step")).containsExactly("PLACED", "NOTIFIED");
    }

    private static void assertRefused(HttpRequest.Builder request, int status, String name) throws Exception {
        Answer answer = send(request).get();
        assertThat(answer.status()).isEqualTo(status);
        assertThat(answer.json().path("error").asText()).contains(name);
    }

    private static void inTransaction(Work work) throws SQLException {
        Sql.transaction(database.dataSource(), connection -> {
            work.run(connection);
            return true;
        });
    }

    private static List<String> events() {
        return database.list(String.class, "SELECT type FROM outbox.events ORDER BY position");
    }

    private static UUID place(String key) throws Exception {
        return UUID.fromString(
                send(order(key, TWO_WIDGETS)).get().json().path("id").asText());
    }

    private static Answer get(String path) throws Exception {
        return send(request(path)).get();
    }

    private static HttpRequest.Builder order(String key, String body) {
        return request("/orders").header("Idempotency-Key", key).POST(BodyPublishers.ofString(body));
    }

    private static HttpRequest.Builder cancel(UUID id) {
        return request("/orders/" + id + "/cancel").POST(BodyPublishers.noBody());
    }

    private static HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(uri(path));
    }

    private static URI uri(String path) {
        return URI.create("http://127.0.0.1:" + server.port() + path);
    }

    private static CompletableFuture<Answer> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), BodyHandlers.ofString())
                .thenApply(response -> new Answer(response.statusCode(), response.body()));
    }
}

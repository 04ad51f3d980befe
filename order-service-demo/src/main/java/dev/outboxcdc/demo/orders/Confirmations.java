package dev.outboxcdc.demo.orders;

import dev.outboxcdc.demo.orders.Orders.OrderData;
import dev.outboxcdc.inbox.EventHandler;
import dev.outboxcdc.inbox.InboxEvent;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Mails the customer when an order is confirmed. A rollback cannot take a mail back, and the inbox may then call this
 * handler again. So the request carries the event's identity, by which the provider knows a repeat.
 */
final class Confirmations implements EventHandler<OrderData> {
    private final HttpClient http = HttpClient.newHttpClient();
    private final URI provider;

    Confirmations(URI provider) {
        this.provider = provider;
    }

    @Override
    public void handle(InboxEvent<OrderData> event, Connection connection)
            throws IOException, InterruptedException, SQLException {
        OrderData order = event.data();
        HttpRequest mail = HttpRequest.newBuilder(provider)
                .header(IdempotencyKey.HEADER, event.source() + " " + event.id())
                .timeout(Duration.ofSeconds(10))
                .POST(HttpRequest.BodyPublishers.ofString("Your order " + order.orderId() + " is confirmed."))
                .build();
        int status = http.send(mail, HttpResponse.BodyHandlers.discarding()).statusCode();
        if (status / 100 != 2) {
            throw new IOException("The mail provider answered " + status);
        }
        Timeline.add(connection, order.orderId(), Timeline.Step.NOTIFIED);
    }
}

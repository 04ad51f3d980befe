package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_ENTITY_TOO_LARGE;
import static java.net.HttpURLConnection.HTTP_UNSUPPORTED_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** What a client has sent. */
final class Request {

    private static final int MAX_BODY_BYTES = 32 * 1024;

    private final HttpExchange exchange;

    Request(HttpExchange exchange) {
        this.exchange = exchange;
    }

    String path() {
        return Objects.toString(exchange.getRequestURI().getRawPath(), "");
    }

    /** Empty if it is missing. A repeated one is joined, and so matches no single value. */
    String header(String name) {
        return String.join(
                ", ", Objects.requireNonNullElse(exchange.getRequestHeaders().get(name), List.of()));
    }

    InetAddress localAddress() {
        return exchange.getLocalAddress().getAddress();
    }

    InetAddress remoteAddress() {
        return exchange.getRemoteAddress().getAddress();
    }

    void requireGet() {
        requireMethod("GET", "HEAD");
    }

    /** The query of a GET. */
    Map<String, String> query() {
        requireGet();
        Map<String, String> query = new HashMap<>();
        for (String pair :
                Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String value = parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "";
            if (!pair.isEmpty() && query.put(URLDecoder.decode(parts[0], UTF_8), value) != null) {
                throw new HttpError(HTTP_BAD_REQUEST, "The query repeats a parameter");
            }
        }
        return query;
    }

    /** The body of a POST. No form can send this type, and no other site's script can without asking first. */
    byte[] jsonBody() throws IOException {
        requireMethod("POST");
        if (!header("Content-Type").toLowerCase(Locale.ROOT).matches("application/json *(;.*)?")) {
            throw new HttpError(HTTP_UNSUPPORTED_TYPE, "Send the body with Content-Type: application/json");
        }
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new HttpError(HTTP_ENTITY_TOO_LARGE, "The body may have at most " + MAX_BODY_BYTES + " bytes");
        }
        return body;
    }

    private void requireMethod(String... allowed) {
        if (!List.of(allowed).contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", String.join(", ", allowed));
            throw new HttpError(HTTP_BAD_METHOD, "Use " + allowed[0]);
        }
    }
}

package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** The named values of a query or a JSON body. An unknown name is refused, since a misspelt filter would select more. */
final class Parameters {

    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_LIMIT = 500;
    private static final ObjectReader BODY = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build()
            .readerFor(new TypeReference<Map<String, String>>() {});

    private final Map<String, String> values;

    private Parameters(Map<String, String> values, String... known) {
        if (!List.of(known).containsAll(values.keySet())) {
            throw refusal(
                    known.length == 0 ? "This takes no parameters" : "The parameters are " + String.join(", ", known));
        }
        this.values = values;
    }

    static Parameters ofQuery(Request request, String... known) {
        return new Parameters(request.query(), known);
    }

    static Parameters ofBody(Request request, String... known) throws IOException {
        return new Parameters(
                parse(request.jsonBody())
                        .orElseThrow(() -> refusal("The body must be one JSON object of texts, each named once")),
                known);
    }

    Optional<String> optional(String name) {
        return Optional.ofNullable(values.get(name));
    }

    String text(String name) {
        return optional(name).orElseThrow(() -> refusal("The parameter " + name + " is missing"));
    }

    /** The name of the one that is given. */
    String oneOf(String... names) {
        List<String> given =
                Stream.of(names).filter(name -> optional(name).isPresent()).toList();
        if (given.size() != 1) {
            throw refusal("Give exactly one of " + String.join(", ", names));
        }
        return given.get(0);
    }

    UUID eventId() {
        String text = text("id").strip();
        if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw refusal("An event's id is a UUID, such as 01943f6e-7c2a-7b1e-9d55-3f2a6c1e8b40");
        }
        return UUID.fromString(text);
    }

    long number(String name, long otherwise) {
        String text = optional(name).orElse(String.valueOf(otherwise));
        if (!text.matches("[0-9]{1,18}")) {
            throw refusal("The parameter " + name + " must be a whole number");
        }
        return Long.parseLong(text);
    }

    /** Lower than the library's, because an answer is built on the relay's heap. */
    int limit() {
        long limit = number("limit", DEFAULT_LIMIT);
        if (limit < 1 || limit > MAX_LIMIT) {
            throw refusal("The limit must be from 1 to " + MAX_LIMIT);
        }
        return (int) limit;
    }

    static HttpError refusal(String message) {
        return new HttpError(HTTP_BAD_REQUEST, message);
    }

    private static Optional<Map<String, String>> parse(byte[] body) {
        try {
            return Optional.ofNullable(BODY.readValue(body));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}

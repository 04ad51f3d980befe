package dev.outboxcdc.demo.orders;

import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.util.regex.Pattern;

/** The header with which a client marks a request as a repeat of an earlier one. */
final class IdempotencyKey {
    static final String HEADER = "Idempotency-Key";

    private static final Pattern LEGAL = Pattern.compile("[ -~]{1,255}");

    private IdempotencyKey() {}

    static String of(Context request) {
        String key = request.header(HEADER);
        if (key == null || !LEGAL.matcher(key).matches()) {
            throw new BadRequestResponse(HEADER + " is a required header of 1 to 255 printable ASCII characters");
        }
        return key;
    }
}

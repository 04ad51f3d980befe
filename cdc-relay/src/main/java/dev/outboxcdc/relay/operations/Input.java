package dev.outboxcdc.relay.operations;

import java.util.regex.Pattern;

/** Checks what operators type. */
final class Input {

    private static final int MAX_LIMIT = 10_000;
    private static final int MAX_QUOTED = 60;
    private static final Pattern TOPIC = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}");

    private Input() {}

    static void text(String name, String value, int maxLength) {
        if (value.isBlank() || value.length() > maxLength || value.indexOf('\0') >= 0) {
            throw RefusedException.malformed(
                    "The " + name + " must be 1 to " + maxLength + " characters, none of them NUL");
        }
    }

    static void topic(String name) {
        if (!TOPIC.matcher(name).matches()) {
            throw RefusedException.malformed(
                    quote(name) + " is no topic name: use 1 to 249 of the characters A-Z a-z 0-9 . _ -");
        }
    }

    static void limit(int limit) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw RefusedException.malformed("The limit must be from 1 to " + MAX_LIMIT + ", not " + limit);
        }
    }

    /** For a message: short, and without control characters. */
    static String quote(String typed) {
        String shown = typed.length() > MAX_QUOTED ? typed.substring(0, MAX_QUOTED) + "..." : typed;
        return '"' + shown.replaceAll("\\p{C}", "?") + '"';
    }
}

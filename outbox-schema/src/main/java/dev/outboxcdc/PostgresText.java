package dev.outboxcdc;

/** The Java strings that PostgreSQL cannot hold: it refuses NUL, and the driver turns a lone surrogate into "?". */
final class PostgresText {

    private PostgresText() {}

    static boolean canHold(String text) {
        return text.indexOf('\0') < 0 && nextLoneSurrogate(text, 0) < 0;
    }

    /** Keeps a string that was cut in the middle of an emoji as it is, by writing the half as a JSON escape. */
    static String escapeLoneSurrogates(String json) {
        StringBuilder escaped = new StringBuilder();
        int done = 0;
        for (int lone = nextLoneSurrogate(json, 0); lone >= 0; lone = nextLoneSurrogate(json, done)) {
            escaped.append(json, done, lone).append("\\u").append(Integer.toHexString(json.charAt(lone)));
            done = lone + 1;
        }
        return done == 0 ? json : escaped.append(json, done, json.length()).toString();
    }

    private static int nextLoneSurrogate(String text, int from) {
        for (int i = from; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (Character.isBmpCodePoint(text.codePointAt(i))) {
                    return i;
                }
                i++;
            }
        }
        return -1;
    }
}

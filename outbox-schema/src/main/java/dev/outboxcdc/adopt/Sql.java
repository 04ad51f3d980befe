package dev.outboxcdc.adopt;

/** Quoting, for generated DDL, which takes no parameters. */
final class Sql {

    private Sql() {}

    static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Means the same whatever {@code standard_conforming_strings} is. */
    static String literal(String text) {
        String quoted = "'" + text.replace("'", "''") + "'";
        return text.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
    }

    /** Puts a function's body between dollar quotes that do not occur in it. */
    static String body(String code) {
        String tag = "$$";
        for (int n = 1; code.contains(tag); n++) {
            tag = "$body" + n + "$";
        }
        return tag + "\n" + code.stripTrailing() + "\n" + tag;
    }
}

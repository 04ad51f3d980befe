package dev.outboxcdc.cli.output;

import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps other people's text from steering a terminal, by writing its control characters as JSON would. */
final class Text {

    /** Controls, line separators, and the marks that reverse the direction of writing. */
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

    private Text() {}

    static String line(String text) {
        return UNSAFE.matcher(text).replaceAll(match -> switch (match.group()) {
            case "\n" -> "\\\\n";
            case "\r" -> "\\\\r";
            case "\t" -> "\\\\t";
            default -> "\\\\u%04x".formatted((int) match.group().charAt(0));
        });
    }

    static boolean isSafe(String text) {
        return !UNSAFE.matcher(text).find();
    }

    /** Keeps the line breaks and the indentation. */
    static String lines(String text) {
        return Stream.of(text.replace("\t", "    ").split("\r?\n"))
                .map(Text::line)
                .collect(Collectors.joining("\n"));
    }
}

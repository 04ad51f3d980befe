package dev.outboxcdc.demo.runner;

/** Prints the story. */
@SuppressWarnings("AnnotateFormatMethod")
final class Narrator {
    private Narrator() {}

    static void chapter(String format, Object... values) {
        System.out.printf("%n== " + format + "%n", values);
    }

    static void say(String format, Object... values) {
        System.out.printf("   " + format + "%n", values);
    }
}

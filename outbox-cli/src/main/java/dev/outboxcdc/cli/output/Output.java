package dev.outboxcdc.cli.output;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Where a command writes: its result to standard output, as text or as JSON, and all else to standard error. */
public final class Output {

    /** A message may quote an argument, and that may be a URL which was typed in the wrong place. */
    private static final Pattern PASSWORD =
            Pattern.compile("(?i)(?<before>:/{1,2}[^:/@\\s]{0,100}:)\\S+(?=@)|(?<key>password=)[^&\\s]+");

    private static final int LONGEST_NOTICE = 20_000;

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean json;

    /** Writes results as JSON if {@code json} is set. */
    public Output(PrintWriter out, PrintWriter err, boolean json) {
        this.out = out;
        this.err = err;
        this.json = json;
    }

    /** Writes the value as JSON, or else the page that {@code text} fills. */
    public void result(Object value, Consumer<Page> text) {
        if (json) {
            out.println(Json.write(value));
        } else {
            Page page = new Page();
            text.accept(page);
            out.print(page.render());
        }
        out.flush();
    }

    /** Writes a list as a JSON array, or else as a {@linkplain Page#table table}. */
    public <T> void list(List<T> items, String ifEmpty, String headings, Function<T, List<?>> row) {
        result(items, page -> {
            if (items.isEmpty()) {
                page.line(ifEmpty);
            } else {
                page.table(headings, items, row);
            }
        });
    }

    /** Writes a script of our own making, unchanged, since a program is to run it. */
    public void script(String language, String script) {
        out.println(json ? Json.write(Map.of(language, script)) : script.stripTrailing());
    }

    /** Makes room for the next result of a series: in place of the last one on a terminal, else below it. */
    @SuppressWarnings("SystemConsoleNull") // Only Java 22 to 24 take a pipe for a console.
    public void nextFrame() {
        if (!json) {
            out.print(System.console() == null ? "\n" : "\033[H\033[J");
            out.flush();
        }
    }

    /** Whether results are being lost, to a closed pipe or a full disk. */
    public boolean isBroken() {
        return out.checkError();
    }

    /** Writes an error, a hint or progress. */
    public void notice(String message) {
        String shown = message.length() > LONGEST_NOTICE ? message.substring(0, LONGEST_NOTICE) + "..." : message;
        err.println(Text.lines(PASSWORD.matcher(shown).replaceAll("${before}${key}***")));
    }
}

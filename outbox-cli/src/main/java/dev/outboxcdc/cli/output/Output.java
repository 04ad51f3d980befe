package dev.outboxcdc.cli.output;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Where a command writes: its result to standard output, as text or as JSON, and all else to standard error. */
public final class Output {

    /** A message may quote an argument, and that may be a URL which was typed in the wrong place. */
    private static final Pattern PASSWORD =
            Pattern.compile("(?i)(?<before>:/{1,2}[^:/@\\s]{0,100}:)\\S{1,4096}(?=@)|(?<key>password=)[^&\\s]+");

    private static final int LONGEST_LINE = 800;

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

    /** Whether a script is safe to write. As text, it cannot be escaped without changing what it does. */
    public boolean canShow(String script) {
        return json || Text.isSafe(script.replaceAll("\\t|\\r?\\n", ""));
    }

    /** Writes a script unchanged, since a program is to run it. */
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

    /** Writes an error, a hint or progress. Further lines are indented, so that none passes for a message of its own. */
    public void notice(String message) {
        err.println(Text.lines(PASSWORD.matcher(message).replaceAll("${before}${key}***"))
                .lines()
                .map(line -> StringUtils.abbreviateMiddle(line, " ... ", LONGEST_LINE))
                .collect(Collectors.joining("\n  ")));
    }
}

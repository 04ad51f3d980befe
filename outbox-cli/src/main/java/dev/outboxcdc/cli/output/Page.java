package dev.outboxcdc.cli.output;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A result for a person to read. Neighbouring fields, and the rows of a table, line up in columns. */
public final class Page {

    /** One long value must not push the rest of every row off the screen. */
    private static final int WIDEST_COLUMN = 60;

    private final StringBuilder text = new StringBuilder();
    private final List<List<String>> rows = new ArrayList<>();

    Page() {}

    /** Adds one line. */
    public Page line(String line) {
        return append(Text.line(line));
    }

    /** Adds text whose line breaks are its own, indented so that none of it can pass for ours. */
    public Page block(String lines) {
        return append(Text.lines(lines).indent(4).stripTrailing());
    }

    /** Starts a paragraph. */
    public Page heading(String heading) {
        alignRows();
        return text.isEmpty() ? line(heading) : append("").line(heading);
    }

    /** Adds a labelled value, unless it is null. */
    public Page field(String label, @Nullable Object value) {
        if (value != null) {
            rows.add(List.of(Text.line(label), cell(value)));
        }
        return this;
    }

    /** Adds a row for each item, under headings that are separated by commas. */
    public <T> Page table(String headings, List<T> items, Function<T, List<?>> row) {
        alignRows();
        rows.add(List.of(headings.split(", ", -1)));
        items.forEach(item -> rows.add(row.apply(item).stream().map(Page::cell).toList()));
        alignRows();
        return this;
    }

    /** The cells of a table's row. */
    public static List<?> row(@Nullable Object... cells) {
        return Arrays.asList(cells);
    }

    String render() {
        alignRows();
        return text.toString();
    }

    private Page append(String safe) {
        alignRows();
        text.append(safe).append('\n');
        return this;
    }

    private void alignRows() {
        int[] widths = IntStream.range(0, rows.isEmpty() ? 0 : rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> Math.min(row.get(column).length(), WIDEST_COLUMN))
                        .reduce(0, Math::max))
                .toArray();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                line.append(cell).append(" ".repeat(2 + Math.max(0, widths[column] - cell.length())));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        rows.clear();
    }

    private static String cell(@Nullable Object value) {
        if (value instanceof Instant time) {
            return Words.time(time);
        }
        if (value instanceof Enum<?> constant) {
            return Words.of(constant);
        }
        return value == null ? "-" : Text.line(value.toString());
    }
}

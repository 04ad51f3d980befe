package dev.outboxcdc.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EscapingTest {

    private static final String CONTROL = "[\\p{Cc}\\u2028\\u202e&&[^\\n]]";
    private static final String EVERY_CHARACTER = IntStream.range(0, Character.MIN_SURROGATE)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();

    @Test
    void jsonHoldsNoControlCharacterAndReadsBackTheSame() throws Exception {
        String json = Json.write(EVERY_CHARACTER);

        assertThat(json).doesNotContainPattern(CONTROL).hasLineCount(1);
        assertThat(new ObjectMapper().readValue(json, String.class)).isEqualTo(EVERY_CHARACTER);
    }

    @Test
    void aValueStaysOnItsLineOfAPage() {
        String page = new Page()
                .line(EVERY_CHARACTER)
                .field(EVERY_CHARACTER, EVERY_CHARACTER)
                .table("A, B", List.of(EVERY_CHARACTER), text -> Page.row(text, text))
                .render();

        assertThat(page).doesNotContainPattern(CONTROL).hasLineCount(4).contains("é");
    }

    @Test
    void aLogEntryCannotForgeAnother() {
        LoggingEvent entry = new LoggingEvent(
                "",
                new LoggerContext().getLogger("a.Relay"),
                Level.WARN,
                "Parked {}",
                new IllegalStateException(EVERY_CHARACTER),
                new Object[] {EVERY_CHARACTER});

        String logged = new Logs.Line().doLayout(entry);

        assertThat(logged).doesNotContainPattern(CONTROL);
        assertThat(logged.lines().filter(line -> !line.startsWith(" ")))
                .singleElement()
                .asString()
                .contains("WARN Relay: Parked \\u0000");
    }
}

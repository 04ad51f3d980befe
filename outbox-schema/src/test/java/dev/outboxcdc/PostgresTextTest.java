package dev.outboxcdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PostgresTextTest {

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings()
                .withChars('a', '\\', '"', '\0', 'é', Character.MIN_HIGH_SURROGATE, Character.MAX_LOW_SURROGATE)
                .ofMaxLength(8);
    }

    @Property(seed = "1")
    void holdsWhatSurvivesUtf8AndHasNoNul(@ForAll("texts") String text) {
        boolean survives = new String(text.getBytes(UTF_8), UTF_8).equals(text);

        assertThat(PostgresText.canHold(text)).isEqualTo(survives && !text.contains("\0"));
    }

    @Property(seed = "1", tries = 300)
    void escapedJsonCanBeHeldAndMeansTheSame(@ForAll("texts") String text) throws IOException {
        ObjectMapper json = new ObjectMapper();

        String escaped = PostgresText.escapeLoneSurrogates(json.writeValueAsString(text));

        assertThat(PostgresText.canHold(escaped)).isTrue();
        assertThat(json.readValue(escaped, String.class)).isEqualTo(text);
    }
}

package dev.outboxcdc.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigObject;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds what IDEs are told against what is really read. */
class MetadataTest {

    private static final String FILE = "src/main/resources/META-INF/spring-configuration-metadata.json";

    private final List<JsonNode> properties = JsonMapper.shared()
            .readTree(Path.of(FILE))
            .get("properties")
            .valueStream()
            .toList();

    @Test
    void relayPropertiesAreThoseOfReferenceConfWithItsDefaults() {
        Map<String, String> expected = new TreeMap<>();
        RelayProperties.knownKeys()
                .forEach((key, value) -> expected.put(
                        key, value instanceof ConfigObject ? "" : Objects.toString(value.unwrapped(), "")));

        Map<String, String> described = new TreeMap<>();
        properties.forEach(property -> described.put(
                property.get("name").asString(), property.path("defaultValue").asString("")));
        described
                .keySet()
                .removeIf(name -> !name.startsWith("outbox.")
                        || RelayProperties.NOT_FOR_THE_RELAY.stream().anyMatch(name::startsWith));

        assertThat(described).as(FILE).containsExactlyInAnyOrderEntriesOf(expected);
    }

    @Test
    void inboxPropertiesAreThoseThatAreBound() {
        assertThat(properties.stream()
                        .map(property -> property.get("name").asString())
                        .filter(name -> name.startsWith("outbox.inbox.")))
                .containsExactlyInAnyOrderElementsOf(
                        keysOf("outbox.inbox", InboxProperties.class).toList());
    }

    private static Stream<String> keysOf(String key, Class<?> type) {
        return type.isRecord()
                ? Stream.of(type.getRecordComponents())
                        .flatMap(part -> keysOf(key + "." + dashed(part), part.getType()))
                : Stream.of(key);
    }

    private static String dashed(RecordComponent part) {
        return part.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }
}

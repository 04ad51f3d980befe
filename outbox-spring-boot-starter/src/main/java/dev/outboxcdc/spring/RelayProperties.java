package dev.outboxcdc.spring;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import dev.outboxcdc.relay.RelayConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.context.ApplicationContext;

/** Turns Spring's {@code outbox.*} properties into the relay's settings. {@code reference.conf} says which exist. */
final class RelayProperties {

    /** The starter reads these itself. */
    static final List<String> NOT_FOR_THE_RELAY = List.of("outbox.source", "outbox.relay.enabled", "outbox.inbox");

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("outbox");

    private final ApplicationContext context;
    private final Binder binder;
    private final Map<String, ConfigValue> known = knownKeys();
    private Config given = ConfigFactory.empty();

    RelayProperties(ApplicationContext context) {
        this.context = context;
        this.binder = Binder.get(context.getEnvironment());
    }

    /** Each key with its default. An empty section, such as a client's properties, is one key. */
    static Map<String, ConfigValue> knownKeys() {
        Map<String, ConfigValue> keys = new TreeMap<>();
        Config reference = ConfigFactory.parseResources(RelayConfig.class.getClassLoader(), "reference.conf");
        collect("outbox", reference.getObject("outbox"), keys);
        return keys;
    }

    private static void collect(String key, ConfigValue value, Map<String, ConfigValue> keys) {
        if (value instanceof ConfigObject section && !section.isEmpty()) {
            section.forEach((name, child) -> collect(key + "." + name, child, keys));
        } else {
            keys.put(key, value);
        }
    }

    RelayConfig toConfig() {
        known.forEach((key, standard) -> {
            if (standard instanceof ConfigObject) {
                SpringProperties.section(binder, key).forEach((name, value) -> setIn(key, name, value));
            } else {
                SpringProperties.value(binder, key).ifPresent(value -> set(key, value));
            }
        });
        // RelayConfig refuses these by name, and suggests the nearest key.
        unknownKeys().forEach(key -> set(key, ""));

        DatabaseConnection.of(context).ifPresent(database -> {
            set("outbox.database.url", database.url());
            database.credentials().forEach((name, value) -> set("outbox.database." + name, value));
            database.properties().forEach((name, value) -> setIn("outbox.database.properties", name, value));
        });
        KafkaConnection kafka = KafkaConnection.of(context, "producer");
        set("outbox.kafka.bootstrap-servers", kafka.bootstrapServers());
        kafka.properties().forEach((name, value) -> setIn("outbox.kafka.properties", name, value));
        return RelayConfig.from(given);
    }

    /** The first value for a key stands. */
    private void set(String key, String value) {
        if (!given.hasPath(key)) {
            given = given.withValue(key, ConfigValueFactory.fromAnyRef(value, "Spring properties"));
        }
    }

    private void setIn(String section, String name, String value) {
        String spelled =
                section.equals("outbox.database.properties") ? DatabaseConnection.asTheDriverSpells(name) : name;
        set(section + "." + ConfigUtil.quoteString(spelled), value);
    }

    /** Like Boot, this leaves out the process's environment, where Kubernetes defines names such as OUTBOX_PORT. */
    private List<String> unknownKeys() {
        List<String> unknown = new ArrayList<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(context.getEnvironment())) {
            if (source instanceof IterableConfigurationPropertySource names
                    && new UnboundElementsSourceFilter().apply(source)) {
                names.stream()
                        .filter(name -> ROOT.isAncestorOf(name) && !isKnown(name))
                        .map(RelayProperties::path)
                        .forEach(unknown::add);
            }
        }
        return unknown;
    }

    private boolean isKnown(ConfigurationPropertyName name) {
        if (NOT_FOR_THE_RELAY.stream()
                .map(ConfigurationPropertyName::of)
                .anyMatch(own -> own.equals(name) || own.isAncestorOf(name))) {
            return true;
        }
        return known.entrySet().stream().anyMatch(entry -> {
            ConfigurationPropertyName key = ConfigurationPropertyName.of(entry.getKey());
            boolean isItem = entry.getValue() instanceof ConfigObject || name.isLastElementIndexed();
            boolean isEmptySection = name.isAncestorOf(key)
                    && binder.bind(name, Bindable.of(String.class)).orElse("").isEmpty();
            return key.equals(name) || (isItem && key.isAncestorOf(name)) || isEmptySection;
        });
    }

    private static String path(ConfigurationPropertyName name) {
        return ConfigUtil.joinPath(IntStream.range(0, name.getNumberOfElements())
                .mapToObj(index -> name.getElement(index, ConfigurationPropertyName.Form.DASHED))
                .toList());
    }
}

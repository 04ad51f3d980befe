package dev.outboxcdc.relay.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Reads the keys under {@code outbox}, with errors that name the key and where it was set. */
final class Keys {

    private static final String ROOT = "outbox.";
    private static final Pattern QUANTITY = Pattern.compile("[0-9]{1,19}(?:\\.[0-9]{1,9})? *[A-Za-z]{1,12}");

    private final Config config;

    Keys(Config config) {
        this.config = config;
    }

    void refuseUnknown(Config defaults) {
        refuseUnknown("outbox", config.getObject("outbox"), defaults.root().get("outbox"));
    }

    private void refuseUnknown(String path, ConfigValue given, @Nullable ConfigValue defaults) {
        // An empty default, such as that of the client properties, admits any key.
        if (!(defaults instanceof ConfigObject known) || known.isEmpty()) {
            return;
        }
        if (!(given instanceof ConfigObject section)) {
            throw new ConfigException.BadValue(given.origin(), path, "must be a section, not a value");
        }
        section.forEach((name, value) -> {
            if (!known.containsKey(name)) {
                throw new ConfigException.BadValue(value.origin(), path + "." + name, unknown(name, known.keySet()));
            }
            refuseUnknown(path + "." + name, value, known.get(name));
        });
    }

    /** The complaint about a name that is not among the known ones. */
    static String unknown(String name, Collection<String> known) {
        LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
        String typed = name.substring(0, Math.min(name.length(), 100)).toLowerCase(Locale.ROOT);
        String nearest = Collections.min(
                new TreeSet<>(known), Comparator.comparing(key -> distance.apply(typed, key.toLowerCase(Locale.ROOT))));
        return "there is no such setting; the nearest is \"" + nearest + "\"";
    }

    /** Takes an empty value for an unset one, as an empty environment variable is meant. */
    Optional<String> optionalText(String key) {
        return config.hasPath(ROOT + key)
                ? Optional.of(text(config.getValue(ROOT + key), key)).filter(text -> !text.isEmpty())
                : Optional.empty();
    }

    /** Reads a required key. The parser refuses a value with an {@link IllegalArgumentException}. */
    <T> T parse(String key, Function<String, T> parser) {
        String text = optionalText(key).orElseThrow(() -> notSet(key));
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw refusal(key, String.valueOf(e.getMessage()));
        }
    }

    boolean flag(String key) {
        return parse(key, text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("must be true or false");
        });
    }

    int integer(String key, int min, int max) {
        return parse(key, text -> {
            if (!text.matches("[0-9]{1,10}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw new IllegalArgumentException("must be a whole number from " + min + " to " + max);
            }
            return Integer.parseInt(text);
        });
    }

    Duration duration(String key, Duration min, Duration max) {
        requireUnit(key, "30s or 7d");
        Duration value = config.getDuration(ROOT + key);
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw refusal(key, "must be from " + min.toMillis() + "ms to " + spell(max));
        }
        return value;
    }

    long bytes(String key, long min) {
        requireUnit(key, "4GiB");
        long value = config.getBytes(ROOT + key);
        if (value < min) {
            throw refusal(key, "must be at least " + (min >> 20) + "MiB");
        }
        return value;
    }

    /** Reads a library's own settings, whose dotted names HOCON takes for nesting unless they are quoted. */
    Map<String, String> properties(String key) {
        Map<String, String> properties = new TreeMap<>();
        for (Map.Entry<String, ConfigValue> entry : config.getConfig(ROOT + key).entrySet()) {
            properties.put(String.join(".", ConfigUtil.splitPath(entry.getKey())), text(entry.getValue(), key));
        }
        return properties;
    }

    ConfigException refusal(String key, String complaint) {
        return new ConfigException.BadValue(config.getValue(ROOT + key).origin(), ROOT + key, complaint);
    }

    static ConfigException notSet(String key) {
        return new ConfigException.Generic(ROOT + key + " is not set");
    }

    /** Refuses one of a library's own settings. */
    static ConfigException refusal(String key, String name, String complaint) {
        return new ConfigException.BadValue(ROOT + key + "." + name, complaint);
    }

    /** HOCON would read "retention = 7" as seven milliseconds, and would spend minutes on 1e99999999B. */
    private void requireUnit(String key, String example) {
        if (!parse(key, text -> QUANTITY.matcher(text).matches())) {
            throw refusal(key, "must be a number with a unit, as in " + example);
        }
    }

    private String text(ConfigValue value, String key) {
        if (value.unwrapped() instanceof List<?> items) {
            return items.stream().map(String::valueOf).collect(Collectors.joining(","));
        }
        if (value.valueType() == ConfigValueType.OBJECT) {
            throw refusal(key, "must be a value, not a section");
        }
        // Unlike unwrapping it, this keeps a password such as 007 as it was typed.
        return value.atKey("value").getString("value");
    }

    private static String spell(Duration duration) {
        return duration.toDays() > 0 ? duration.toDays() + "d" : duration.toSeconds() + "s";
    }
}

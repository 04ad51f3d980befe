package dev.outboxcdc.spring;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

/** Reads properties by Boot's relaxed rules, whose names are known only at run time. */
final class SpringProperties {

    private SpringProperties() {}

    /** Joins a list with commas, and takes an empty value for an unset one. */
    static Optional<String> value(Binder binder, String key) {
        String text = binder.bind(key, String.class)
                .orElseGet(() -> String.join(
                        ",", binder.bind(key, Bindable.listOf(String.class)).orElse(List.of())));
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }

    /** All that is set below a key, by the rest of its name. */
    static Map<String, String> section(Binder binder, String key) {
        return binder.bind(key, Bindable.mapOf(String.class, String.class)).orElse(Map.of());
    }
}

package dev.outboxcdc.spring;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Where the brokers are and how to log in: from {@code outbox.kafka}, and else from {@code spring.kafka}. Serializers,
 * groups and tuning are left out, since they are meant for other clients.
 */
record KafkaConnection(String bootstrapServers, Map<String, String> properties) {

    private static final Pattern FOR_CONNECTING =
            Pattern.compile("(security\\.|sasl\\.|ssl\\.|config\\.providers|client\\.dns\\.).*");

    private static final Map<String, String> KAFKA_NAMES = Map.ofEntries(
            Map.entry("security.protocol", "security.protocol"),
            Map.entry("ssl.protocol", "ssl.protocol"),
            Map.entry("ssl.key-password", "ssl.key.password"),
            Map.entry("ssl.key-store-certificate-chain", "ssl.keystore.certificate.chain"),
            Map.entry("ssl.key-store-key", "ssl.keystore.key"),
            Map.entry("ssl.key-store-location", "ssl.keystore.location"),
            Map.entry("ssl.key-store-password", "ssl.keystore.password"),
            Map.entry("ssl.key-store-type", "ssl.keystore.type"),
            Map.entry("ssl.trust-store-certificates", "ssl.truststore.certificates"),
            Map.entry("ssl.trust-store-location", "ssl.truststore.location"),
            Map.entry("ssl.trust-store-password", "ssl.truststore.password"),
            Map.entry("ssl.trust-store-type", "ssl.truststore.type"));

    /** The client is {@code producer} or {@code consumer}, whose own properties come before the common ones. */
    static KafkaConnection of(ApplicationContext context, String client) {
        Binder binder = Binder.get(context.getEnvironment());
        Map<String, String> own = forConnecting(binder, "outbox.kafka.properties");
        Optional<String> ownServers = SpringProperties.value(binder, "outbox.kafka.bootstrap-servers");
        if (ownServers.isPresent()) {
            // The application's credentials must not go to another cluster.
            return new KafkaConnection(ownServers.get(), own);
        }

        Map<String, String> properties = new HashMap<>();
        for (String prefix : List.of("spring.kafka.", "spring.kafka." + client + ".")) {
            Assert.state(
                    SpringProperties.value(binder, prefix + "ssl.bundle").isEmpty(),
                    "The outbox cannot use " + prefix
                            + "ssl.bundle. Set outbox.kafka.bootstrap-servers, and Kafka's own"
                            + " security.protocol and ssl.* settings under outbox.kafka.properties.");
            KAFKA_NAMES.forEach((name, kafkaName) -> SpringProperties.value(binder, prefix + name)
                    .map(value -> name.endsWith("-location") ? pathOf(context, prefix + name, value) : value)
                    .ifPresent(value -> properties.put(kafkaName, value)));
            properties.putAll(forConnecting(binder, prefix + "properties"));
        }
        properties.putAll(own);
        String servers = serversOfConnectionDetails(context, client)
                .or(() -> SpringProperties.value(binder, "spring.kafka." + client + ".bootstrap-servers"))
                .or(() -> SpringProperties.value(binder, "spring.kafka.bootstrap-servers"))
                .orElseThrow(() -> new IllegalStateException(
                        "Neither outbox.kafka.bootstrap-servers nor spring.kafka.bootstrap-servers is set"));
        return new KafkaConnection(servers, properties);
    }

    private static Map<String, String> forConnecting(Binder binder, String key) {
        Map<String, String> properties = new HashMap<>(SpringProperties.section(binder, key));
        properties.keySet().removeIf(FOR_CONNECTING.asMatchPredicate().negate());
        return properties;
    }

    /** A service connection overrides the properties. Its type's package depends on the version of Boot. */
    private static Optional<String> serversOfConnectionDetails(ApplicationContext context, String client) {
        return context.getBeanProvider(ConnectionDetails.class).stream()
                .filter(details -> ClassUtils.getAllInterfacesAsSet(details).stream()
                        .anyMatch(type -> type.getSimpleName().equals("KafkaConnectionDetails")))
                .map(details -> (List<?>) PropertyAccessorFactory.forBeanPropertyAccess(details)
                        .getPropertyValue(client + ".bootstrapServers"))
                .map(StringUtils::collectionToCommaDelimitedString)
                .findFirst();
    }

    private static String pathOf(ApplicationContext context, String key, String location) {
        try {
            return context.getResource(location).getFile().getAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(key + " must name a file, as in file:/etc/kafka/store.p12", e);
        }
    }

    @Override
    public String toString() {
        return bootstrapServers;
    }
}

package dev.outboxcdc.spring;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.postgresql.PGProperty;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.UnsupportedDataSourcePropertyException;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.util.Assert;

/**
 * How the application reaches its database, for a relay that has no address of its own. The relay cannot borrow from the
 * pool: it streams, and must go on when the pool is exhausted.
 *
 * @param credentials the user and the password, where they are set
 */
record DatabaseConnection(String url, Map<String, String> credentials, Map<String, String> properties) {

    /** The driver's settings for logging in and for TLS. Its others tune the application's own queries. */
    private static final Pattern FOR_CONNECTING = Pattern.compile("(?i)user|password|options|channelBinding|requireAuth"
            + "|useSpnego|(ssl|pem|gss|sspi|jaas|kerberos|scram|authentication|socketFactory).*");

    /** Empty if {@code outbox.database.url} is set: the application's password must not go to another server. */
    static Optional<DatabaseConnection> of(ApplicationContext context) {
        Binder binder = Binder.get(context.getEnvironment());
        DataSource dataSource = context.getBeanProvider(DataSource.class).getIfUnique();
        if (dataSource == null
                || SpringProperties.value(binder, "outbox.database.url").isPresent()) {
            return Optional.empty();
        }
        SimpleDriverDataSource plain = withoutPool(dataSource);
        Map<String, String> credentials = new HashMap<>();
        Map<String, String> properties =
                new HashMap<>(SpringProperties.section(binder, "spring.datasource.hikari.data-source-properties"));
        properties.keySet().removeIf(FOR_CONNECTING.asMatchPredicate().negate());
        if (SpringProperties.value(binder, "outbox.database.user").isEmpty()) {
            Optional.ofNullable(plain.getUsername()).ifPresent(user -> credentials.put("user", user));
            Optional.ofNullable(plain.getPassword()).ifPresent(password -> credentials.put("password", password));
        }

        String[] addressAndQuery = Objects.requireNonNull(plain.getUrl()).split("\\?", 2);
        String url = addressAndQuery[0];
        if (addressAndQuery.length == 2) {
            Map<String, String> query = new LinkedHashMap<>();
            Stream.of(addressAndQuery[1].split("&", -1)).forEach(pair -> query.put(pair.split("=", 2)[0], pair));
            query.keySet().removeIf(FOR_CONNECTING.asMatchPredicate().negate());
            // To the driver, the URL comes first.
            properties.keySet().removeAll(query.keySet());
            url += "?" + String.join("&", query.values());
        }
        return Optional.of(new DatabaseConnection(url, credentials, properties));
    }

    /** An environment variable cannot carry the case of a name such as {@code connectTimeout}. */
    static String asTheDriverSpells(String name) {
        return Stream.of(PGProperty.values())
                .map(PGProperty::getName)
                .filter(name.replace(".", "").replace("-", "")::equalsIgnoreCase)
                .findFirst()
                .orElse(name);
    }

    /** Asking the bean covers {@code spring.datasource}, {@code JdbcConnectionDetails} and pools built in code. */
    private static SimpleDriverDataSource withoutPool(DataSource dataSource) {
        String advice = "The relay cannot read an address from the DataSource, a "
                + dataSource.getClass().getName()
                + ". Set outbox.database.url, outbox.database.user and outbox.database.password.";
        try {
            SimpleDriverDataSource plain = DataSourceBuilder.derivedFrom(dataSource)
                    .type(SimpleDriverDataSource.class)
                    .build();
            Assert.state(plain.getUrl() != null, advice);
            return plain;
        } catch (UnsupportedDataSourcePropertyException e) {
            throw new IllegalStateException(advice, e);
        }
    }

    @Override
    public String toString() {
        return "DatabaseConnection";
    }
}

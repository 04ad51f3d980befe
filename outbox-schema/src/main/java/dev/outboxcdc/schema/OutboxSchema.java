package dev.outboxcdc.schema;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The PostgreSQL schema that holds one outbox, and the SQL that creates it. This class only renders text: applying
 * it is the job of {@code outbox migrate}, or of the application's own migration tool.
 *
 * @param name a lower-case identifier of at most 40 characters
 */
public record OutboxSchema(String name) {

    private static final Pattern LEGAL_NAME = Pattern.compile("(?!pg_)[a-z_][a-z0-9_]{0,39}");
    private static final Pattern DEFAULT_NAME_AS_IDENTIFIER =
            Pattern.compile("(?<![\\w.])outbox(?=\\.)|(?<=SCHEMA |PUBLICATION )outbox\\b");

    /** The schema {@code outbox}, for which the SQL files are written. */
    public static final OutboxSchema DEFAULT = new OutboxSchema("outbox");

    /** Refuses an illegal name with an {@link IllegalArgumentException}. */
    public OutboxSchema {
        if (!LEGAL_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("The schema name \"" + name + "\" must be 1 to 40 of the characters"
                    + " a-z 0-9 _ and must not start with a digit or with pg_");
        }
    }

    /** The migrations, in the order to apply them. */
    public List<Migration> migrations() {
        return List.of(migration(1, "events"), migration(2, "relay"));
    }

    /** The name of the publication that the relay streams. */
    public String publicationName() {
        return name;
    }

    /**
     * One statement that creates the publication, or repairs it, and changes nothing if it is right. It is no
     * migration because it needs other rights, and poll mode does without it.
     */
    public String publicationSql() {
        return sql(resource("publication.sql"));
    }

    /**
     * Renders SQL that was written for the default schema. It replaces the name in {@code outbox.x}, {@code SCHEMA
     * outbox}, {@code PUBLICATION outbox} and {@code 'outbox'}, also inside string literals: bind values as parameters.
     */
    public String sql(String sqlForDefaultSchema) {
        if (equals(DEFAULT)) {
            return sqlForDefaultSchema;
        }
        // Quoted, because a name such as "order" is a keyword.
        return DEFAULT_NAME_AS_IDENTIFIER
                .matcher(sqlForDefaultSchema)
                .replaceAll('"' + name + '"')
                .replace("'outbox'", "'" + name + "'");
    }

    private Migration migration(int version, String description) {
        return new Migration(version, description, sql(resource(Migration.fileName(version, description))));
    }

    private static String resource(String fileName) {
        try (InputStream in = Objects.requireNonNull(OutboxSchema.class.getResourceAsStream(fileName), fileName)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

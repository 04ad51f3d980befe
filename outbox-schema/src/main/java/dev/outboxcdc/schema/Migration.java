package dev.outboxcdc.schema;

/**
 * One step of an outbox's schema, to be applied once, in a transaction, after all lower versions.
 *
 * @param version counts from 1
 * @param description the words in the file's name
 * @param sql plain SQL of several statements
 */
public record Migration(int version, String description, String sql) {

    /** The name of the file in this package that holds the SQL for the default schema, in Flyway's convention. */
    public String fileName() {
        return fileName(version, description);
    }

    static String fileName(int version, String description) {
        return "V" + version + "__" + description + ".sql";
    }
}

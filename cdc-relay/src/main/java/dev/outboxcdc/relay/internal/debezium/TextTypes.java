package dev.outboxcdc.relay.internal.debezium;

import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import java.util.Set;

/** Tells the decoder that each value in a row is text, so that it hands them over unparsed. */
final class TextTypes extends TypeRegistry {

    private final PostgresType text;

    TextTypes(PostgresConnection connection) {
        super(connection, Set.of("pg_catalog"));
        text = get("text");
    }

    /** The decoder asks this for each value. Other look-ups, by oid or by name alone, still get the real type. */
    @Override
    public PostgresType get(String schemaName, String typeName) {
        return text;
    }
}

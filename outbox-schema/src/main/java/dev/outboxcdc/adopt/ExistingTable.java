package dev.outboxcdc.adopt;

import dev.outboxcdc.schema.OutboxSchema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says about the table to adopt. Its names are quoted for SQL.
 *
 * @param forwardingFunction the function of the forwarding trigger, if that is installed
 */
record ExistingTable(
        String name,
        String owner,
        List<Column> columns,
        @Nullable String forwardingFunction) {

    private static final String TABLE = """
            SELECT format('%I.%I', n.nspname, c.relname) AS name, c.relowner::regrole::text AS owner,
              CASE
                WHEN to_regclass('outbox.events') IS NULL THEN 'the outbox has not been created: run "outbox migrate"'
                WHEN c.oid = to_regclass('outbox.events') THEN 'it is the outbox itself'
                WHEN c.relkind NOT IN ('r', 'p') THEN 'it is not a table'
              END AS obstacle,
              (SELECT format('%s.%I', p.pronamespace::regnamespace, p.proname)
               FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
               WHERE t.tgrelid = c.oid AND t.tgname = ?) AS forwarding_function
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.oid = to_regclass(?)""";
    private static final String COLUMNS = """
            SELECT a.attname, format_type(coalesce(nullif(t.typbasetype, 0), t.oid), NULL)
            FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
            WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped
            ORDER BY a.attnum""";

    static ExistingTable read(Connection connection, OutboxSchema schema, String name) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(schema.sql(TABLE))) {
            query.setString(1, ForwardingSql.triggerName(schema));
            query.setString(2, name);
            try (ResultSet table = query.executeQuery()) {
                if (!table.next()) {
                    throw new AdoptionException("There is no table " + name + ". Give its schema too if that is not on"
                            + " the search path, and put a name with capitals in double quotes.");
                }
                if (table.getString("obstacle") != null) {
                    throw new AdoptionException(name + " cannot be adopted, because " + table.getString("obstacle"));
                }
                return new ExistingTable(
                        table.getString("name"),
                        table.getString("owner"),
                        readColumns(connection, table.getString("name")),
                        table.getString("forwarding_function"));
            }
        }
    }

    /** A trigger sees the inserts into a table's partitions, but not those into tables that inherit from it. */
    void requireNoHeirs(Connection connection) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("""
                SELECT c.oid::regclass::text FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid
                WHERE inhparent = ?::regclass AND NOT c.relispartition""")) {
            query.setString(1, name);
            try (ResultSet heir = query.executeQuery()) {
                if (heir.next()) {
                    throw new AdoptionException(name + " cannot be adopted, because inserts into " + heir.getString(1)
                            + ", which inherits from it, would not be forwarded. Adopt each inheriting table.");
                }
            }
        }
    }

    /** The column of exactly this name or, failing that, of another spelling of it. */
    Column column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst()
                .or(() -> columnLike(List.of(columnName)))
                .orElseThrow(() -> new AdoptionException(
                        name + " has no column " + columnName + ". Its columns are " + names(columns) + "."));
    }

    /** The one column that has any of these names, whatever its letter case and underscores. */
    Optional<Column> columnLike(List<String> names) {
        List<Column> matches = columns.stream()
                .filter(column -> names.stream().anyMatch(like -> plain(like).equals(plain(column.name()))))
                .toList();
        if (matches.size() > 1) {
            throw new AdoptionException(name + " has several columns that could be the " + names.get(0) + ": "
                    + names(matches) + ". Name the right one.");
        }
        return matches.stream().findFirst();
    }

    static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    private static String plain(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    static List<Column> readColumns(Connection connection, String table) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(COLUMNS)) {
            query.setString(1, table);
            List<Column> columns = new ArrayList<>();
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    columns.add(new Column(rows.getString(1), rows.getString(2)));
                }
            }
            return columns;
        }
    }

    /** A column, with its type as {@code format_type} names it. */
    record Column(String name, String type) {

        /** The row is called NEW in queries too, so that they share their expressions with the trigger. */
        String value() {
            return "NEW." + Sql.identifier(name);
        }

        String text() {
            return type.equals("bytea") ? "convert_from(" + value() + ", 'UTF8')" : value() + "::text";
        }

        boolean isInteger() {
            return List.of("smallint", "integer", "bigint").contains(type);
        }
    }
}

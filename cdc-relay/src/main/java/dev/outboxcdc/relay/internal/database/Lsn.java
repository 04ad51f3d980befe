package dev.outboxcdc.relay.internal.database;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/** WAL offsets, which the relay holds as numbers and people write as {@code 0/16B3748}. */
public final class Lsn {

    /** No offset: PostgreSQL never uses zero. */
    public static final long NONE = 0;

    private static final Pattern TEXT = Pattern.compile("[0-9A-Fa-f]{1,8}/[0-9A-Fa-f]{1,8}");

    private Lsn() {}

    /** Reads an offset, or gives nothing if the text is not one. */
    public static OptionalLong parse(String text) {
        return TEXT.matcher(text).matches()
                ? OptionalLong.of(LogSequenceNumber.valueOf(text).asLong())
                : OptionalLong.empty();
    }

    /** Reads a {@code pg_lsn} column; null is {@link #NONE}. */
    public static long read(ResultSet row, String column) throws SQLException {
        String text = row.getString(column);
        return text == null ? NONE : parse(text).orElseThrow();
    }

    /** Writes an offset as PostgreSQL does. */
    public static String format(long lsn) {
        return LogSequenceNumber.valueOf(lsn).asString();
    }
}

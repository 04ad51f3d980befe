package dev.outboxcdc.demo.orders;

import java.sql.SQLException;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * How the business process is doing, which no metric of the relay or of Kafka can tell. The times from order to result
 * are those of the latest 1,000 orders. They come from the tables, so a handler that is run again counts once.
 */
record Summary(
        long pending,
        @Nullable UUID oldestPendingId,
        double oldestPendingSeconds,
        @Nullable Double medianResultSeconds,
        @Nullable Double p99ResultSeconds) {

    private static final String QUERY = """
            SELECT * FROM (
              SELECT count(*) AS pending,
                     (SELECT id FROM orders WHERE status = 'PENDING' ORDER BY placed_at LIMIT 1) AS oldest,
                     extract(epoch FROM clock_timestamp() - min(placed_at)) AS oldest_seconds
              FROM orders WHERE status = 'PENDING'
            ) waiting, (
              SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY date_part('epoch', at - placed_at)) AS median,
                     percentile_disc(0.99) WITHIN GROUP (ORDER BY date_part('epoch', at - placed_at)) AS p99
              FROM (SELECT id, placed_at FROM orders ORDER BY placed_at DESC LIMIT 1000) latest
              JOIN timeline ON order_id = id AND step IN ('RESERVED', 'REJECTED')
            ) answered""";

    static Summary read(DataSource database) throws SQLException {
        return Sql.transaction(
                        database,
                        connection -> Sql.query(
                                connection,
                                QUERY,
                                row -> new Summary(
                                        row.getLong("pending"),
                                        row.getObject("oldest", UUID.class),
                                        row.getDouble("oldest_seconds"),
                                        row.getObject("median", Double.class),
                                        row.getObject("p99", Double.class))))
                .get(0);
    }
}

package dev.outboxcdc.relay.internal.debezium;

import dev.outboxcdc.relay.RelayException;
import dev.outboxcdc.relay.internal.event.Column;
import dev.outboxcdc.relay.internal.event.Event;
import io.debezium.config.CommonConnectorConfig;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.relational.Table;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The decoder's memory of tables, cut down to the events table and the places of its columns. */
final class EventsRelation extends PostgresSchema {

    private final int tableOid;
    private @Nullable Table table;
    private int[] places = {};

    @SuppressWarnings({"NullAway", "unchecked"}) // The converters are for Connect records, and none are made.
    EventsRelation(CdcSourceTaskContext<PostgresConnectorConfig> context, long tableOid) {
        super(
                context,
                null,
                context.getConfig().getTopicNamingStrategy(CommonConnectorConfig.TOPIC_NAMING_STRATEGY),
                null,
                null);
        this.tableOid = (int) tableOid;
    }

    @Override
    public void applySchemaChangesForTable(int relationId, Table described) {
        if (relationId == tableOid) {
            List<String> names = described.retrieveColumnNames();
            places = Stream.of(Column.values())
                    .mapToInt(column -> placeOf(column, names))
                    .toArray();
            table = described;
        }
    }

    /** The decoder skips a row whose table is unknown, which must never happen to an event. */
    @Override
    public @Nullable Table tableFor(int relationId) {
        return relationId == tableOid
                ? Objects.requireNonNull(table, "A row came before its table's description")
                : null;
    }

    Event read(List<ReplicationMessage.Column> values) throws SQLException {
        return Event.read(column -> (String) values.get(places[column.index()]).getValue(null, true));
    }

    private static int placeOf(Column column, List<String> names) {
        int place = names.indexOf(column.sqlName());
        if (place < 0) {
            throw new RelayException("The WAL stream lacks the column " + column.sqlName() + " of the events table");
        }
        return place;
    }
}

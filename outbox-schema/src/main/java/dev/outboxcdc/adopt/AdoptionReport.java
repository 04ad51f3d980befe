package dev.outboxcdc.adopt;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What adopting a table would do with the rows that it holds now.
 *
 * @param table the table's name, with its schema
 * @param columns the column that fills each field
 * @param rows the rows in the table
 * @param unsentRows those that count as unsent
 * @param rowsWithoutPayload those that the relay would publish with an empty value, where the router sends a tombstone
 * @param refusals the values that the outbox would refuse: the 100 most frequent, those of unsent rows first
 */
public record AdoptionReport(
        String table,
        Map<EventField, String> columns,
        long rows,
        long unsentRows,
        long rowsWithoutPayload,
        List<Refusal> refusals) {

    /**
     * One value that the outbox refuses. Once the table is adopted, an insert of it fails.
     *
     * @param reason the rule that it breaks, which starts with the field's name
     * @param value its first 100 characters as a JSON string, or "null"; absent for a payload or an extension
     * @param rows the rows that hold it
     * @param unsentRows those of them that are unsent
     * @param exampleId the id of one such row, if the table has ids
     */
    public record Refusal(
            String reason,
            @Nullable String value,
            long rows,
            long unsentRows,
            @Nullable String exampleId) {

        /** One line for a person to read. */
        @Override
        public String toString() {
            return reason + (value == null ? "" : "; found " + value) + " in " + rows + (rows == 1 ? " row" : " rows")
                    + " (" + unsentRows + " unsent)";
        }
    }
}

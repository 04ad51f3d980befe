package dev.outboxcdc.relay.internal.database;

import java.util.List;
import java.util.stream.Stream;

/** A part of a WHERE clause with the values of its parameters. */
public record Condition(String sql, List<Object> parameters) {

    /** Holds for every row. */
    public static final Condition ALWAYS = of("true");

    /** Takes a value for each question mark. */
    public static Condition of(String sql, Object... parameters) {
        return new Condition(sql, List.of(parameters));
    }

    /** Holds where both do. */
    public Condition and(Condition other) {
        return new Condition(
                "(" + sql + ") AND (" + other.sql + ")", List.of(parametersAnd(other.parameters.toArray())));
    }

    /** The parameters of a statement that has more of them after this condition. */
    public Object[] parametersAnd(Object... later) {
        return Stream.concat(parameters.stream(), Stream.of(later)).toArray();
    }
}

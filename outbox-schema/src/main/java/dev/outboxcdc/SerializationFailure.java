package dev.outboxcdc;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import java.util.Map;
import java.util.stream.Collectors;

/** Says what went wrong in a serializer without its message or its cause, either of which may quote the payload. */
final class SerializationFailure {

    private static final int MAX_PATH_LENGTH = 10;

    private SerializationFailure() {}

    static String describe(Exception failure) {
        if (!(failure instanceof JsonMappingException mapping)) {
            return failure.getClass().getName();
        }
        String path = mapping.getPath().stream()
                .limit(MAX_PATH_LENGTH)
                .map(SerializationFailure::step)
                .collect(Collectors.joining());
        // This kind is about a class, not about a value.
        String problem = mapping instanceof InvalidDefinitionException
                ? mapping.getOriginalMessage()
                : (mapping.getCause() == null ? mapping : mapping.getCause())
                        .getClass()
                        .getName();
        return "at $" + path + ": " + problem;
    }

    private static String step(JsonMappingException.Reference reference) {
        boolean isProperty = reference.getFieldName() != null && !(reference.getFrom() instanceof Map);
        return isProperty ? "." + reference.getFieldName() : "[*]";
    }
}

package dev.outboxcdc.adopt;

import dev.outboxcdc.schema.OutboxSchema;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the user has asked for. {@link Adoption.Builder} describes each part. */
record Options(
        String table,
        String source,
        OutboxSchema schema,
        Map<EventField, String> columns,
        Map<String, String> extensions,
        @Nullable String topicTemplate,
        @Nullable String contentType,
        @Nullable String unsentWhere,
        @Nullable String orderBy,
        boolean ignoresSentRefusals) {}

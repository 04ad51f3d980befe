/** The SQL that creates an outbox, for any schema name. */
@NullMarked
package dev.outboxcdc.schema;

import org.jspecify.annotations.NullMarked;

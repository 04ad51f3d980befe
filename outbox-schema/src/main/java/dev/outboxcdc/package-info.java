/** The writer: appends events to the outbox in the caller's transaction. */
@NullMarked
package dev.outboxcdc;

import org.jspecify.annotations.NullMarked;

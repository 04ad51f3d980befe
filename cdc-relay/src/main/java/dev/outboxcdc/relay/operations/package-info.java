/** Inspects and mends an outbox, whether or not its relay is running. {@link Operations} is the entry point. */
@NullMarked
package dev.outboxcdc.relay.operations;

import org.jspecify.annotations.NullMarked;

/** Stores how far the relay has come, in terms of both the WAL and the table. */
@NullMarked
package dev.outboxcdc.relay.internal.checkpoint;

import org.jspecify.annotations.NullMarked;

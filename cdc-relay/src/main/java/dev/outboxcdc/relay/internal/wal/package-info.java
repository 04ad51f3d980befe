/** Publishes from the WAL, and gets a trustworthy slot first whenever there is none. */
@NullMarked
package dev.outboxcdc.relay.internal.wal;

import org.jspecify.annotations.NullMarked;

/** Reads events from the table, between two snapshots: for first start, refill, polling, replay and retention. */
@NullMarked
package dev.outboxcdc.relay.internal.table;

import org.jspecify.annotations.NullMarked;

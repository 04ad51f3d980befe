/** All that touches Debezium. The embedded engine runs a subclass of the PostgreSQL connector, whose task takes rows
 * straight from Debezium's decoder: the envelope, the queue and the offset store of the stock task cost more than half
 * of the throughput, and its ways of resuming can skip events. */
@NullMarked
package dev.outboxcdc.relay.internal.debezium;

import org.jspecify.annotations.NullMarked;

/** Sends events to Kafka in order, and tells how far it has acknowledged them. */
@NullMarked
package dev.outboxcdc.relay.internal.publish;

import org.jspecify.annotations.NullMarked;

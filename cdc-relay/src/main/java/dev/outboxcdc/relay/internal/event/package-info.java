/** The one event type that both sources produce, and its form on Kafka. */
@NullMarked
package dev.outboxcdc.relay.internal.event;

import org.jspecify.annotations.NullMarked;

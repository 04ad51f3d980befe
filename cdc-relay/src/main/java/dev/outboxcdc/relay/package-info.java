/** The embeddable relay, which publishes an outbox to Kafka. Packages under {@code internal} are not API. */
@NullMarked
package dev.outboxcdc.relay;

import org.jspecify.annotations.NullMarked;

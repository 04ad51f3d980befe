/** Keeps the events that Kafka refuses, holds their aggregates back, and releases them in order. */
@NullMarked
package dev.outboxcdc.relay.internal.parking;

import org.jspecify.annotations.NullMarked;

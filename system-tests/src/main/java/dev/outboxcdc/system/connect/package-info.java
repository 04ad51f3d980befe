/** Runs the Debezium Outbox Event Router on Kafka Connect, for tests and benchmarks to compare with. */
@NullMarked
package dev.outboxcdc.system.connect;

import org.jspecify.annotations.NullMarked;

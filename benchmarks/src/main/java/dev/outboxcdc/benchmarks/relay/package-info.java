/** Measures the relay beside its peers, alternately, on the same WAL and the same broker. */
@NullMarked
package dev.outboxcdc.benchmarks.relay;

import org.jspecify.annotations.NullMarked;

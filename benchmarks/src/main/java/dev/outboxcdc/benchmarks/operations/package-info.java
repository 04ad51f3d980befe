/** Measures status, verify, replay, purge and parking on large outboxes. */
@NullMarked
package dev.outboxcdc.benchmarks.operations;

import org.jspecify.annotations.NullMarked;

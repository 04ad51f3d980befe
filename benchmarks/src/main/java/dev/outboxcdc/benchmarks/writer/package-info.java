/** Measures what appending costs the writing service. */
@NullMarked
package dev.outboxcdc.benchmarks.writer;

import org.jspecify.annotations.NullMarked;

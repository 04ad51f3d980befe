/** Measures the inbox beside a consumer that runs one transaction per message. */
@NullMarked
package dev.outboxcdc.benchmarks.inbox;

import org.jspecify.annotations.NullMarked;

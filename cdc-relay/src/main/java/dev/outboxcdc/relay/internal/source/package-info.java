/** What a leader asks of its source of events, and gives it. */
@NullMarked
package dev.outboxcdc.relay.internal.source;

import org.jspecify.annotations.NullMarked;

/** Competes for the lease, and runs a source, the parking and the retention while it holds it. */
@NullMarked
package dev.outboxcdc.relay.internal.leader;

import org.jspecify.annotations.NullMarked;

/** A warehouse that applies each order event once, and answers through an outbox of its own. */
@NullMarked
package dev.outboxcdc.demo.warehouse;

import org.jspecify.annotations.NullMarked;

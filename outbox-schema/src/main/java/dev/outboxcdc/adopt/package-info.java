/** Forwards the rows of an existing outbox table into this outbox. */
@NullMarked
package dev.outboxcdc.adopt;

import org.jspecify.annotations.NullMarked;

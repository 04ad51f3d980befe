/** The relay's SQL connections. */
@NullMarked
package dev.outboxcdc.relay.internal.database;

import org.jspecify.annotations.NullMarked;

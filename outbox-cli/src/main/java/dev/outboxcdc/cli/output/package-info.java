/** Writes results, progress and logs, so that no text from a database, a broker or a user can steer a terminal. */
@NullMarked
package dev.outboxcdc.cli.output;

import org.jspecify.annotations.NullMarked;

/** The {@code outbox} command: it reads options and settings, calls the libraries and presents what they return. */
@NullMarked
package dev.outboxcdc.cli;

import org.jspecify.annotations.NullMarked;

/** What {@code outbox relay} serves over HTTP. */
@NullMarked
package dev.outboxcdc.cli.http;

import org.jspecify.annotations.NullMarked;

/** What {@code outbox relay} serves over HTTP: health, metrics, the console and the console's API. */
@NullMarked
package dev.outboxcdc.cli.http;

import org.jspecify.annotations.NullMarked;

/** Reads and checks the settings, once. */
@NullMarked
package dev.outboxcdc.relay.internal.config;

import org.jspecify.annotations.NullMarked;

/** Auto-configures the writer, the relay and the inbox, and joins them to Spring's transactions and lifecycle. */
@NullMarked
package dev.outboxcdc.spring;

import org.jspecify.annotations.NullMarked;

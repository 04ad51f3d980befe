/** An order service that writes each change with its event, and learns the outcome from the warehouse's events. */
@NullMarked
package dev.outboxcdc.demo.orders;

import org.jspecify.annotations.NullMarked;

/** Holds the promises against real processes, while faults that are drawn from a seed strike them. */
@NullMarked
package dev.outboxcdc.system.faults;

import org.jspecify.annotations.NullMarked;

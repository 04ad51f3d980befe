/** Real PostgreSQL and Kafka servers for tests, faults to inject into them, and the check that ends a test. */
@NullMarked
package dev.outboxcdc.testkit;

import org.jspecify.annotations.NullMarked;

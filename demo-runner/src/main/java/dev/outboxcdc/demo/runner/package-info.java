/** Starts the whole pipeline as local processes, tells its story and checks the outcome. */
@NullMarked
package dev.outboxcdc.demo.runner;

import org.jspecify.annotations.NullMarked;

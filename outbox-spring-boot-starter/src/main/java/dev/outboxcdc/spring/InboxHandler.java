package dev.outboxcdc.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the method of an {@link InboxConsumer} that handles one type of event. It returns nothing, and takes the payload
 * or an {@code InboxEvent} of it.
 *
 * <p>It runs on one of the inbox's threads, in a Spring transaction that it shares with other events of its batch. What
 * it writes there, through JPA, JDBC or an {@link OutboxTemplate}, commits once. The call itself may be repeated, so
 * anything else that it does must be safe to repeat. An exception has the event retried, and in the end parked.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface InboxHandler {

    /** The event's type, such as {@code order.placed.v1}. */
    String value();
}

package dev.outboxcdc.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.stereotype.Component;

/**
 * Makes a class a bean whose {@link InboxHandler} methods consume some topics. It needs {@code outbox-inbox}.
 * {@code ${...}} placeholders work in the name and the topics.
 */
@Documented
@Component
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface InboxConsumer {

    /** Names its consumer group and its state in the database. Under a new name, it applies every event again. */
    String name();

    /** The topics to read. They need not exist yet. */
    String[] topics();

    /** Ignores versions, for a consumer that reads only some of an aggregate's topics. */
    boolean dedupeOnly() default false;
}

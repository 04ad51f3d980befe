package dev.outboxcdc.spring;

import dev.outboxcdc.inbox.InboxBuilder;

/** A bean that changes the inboxes after the {@code outbox.inbox.*} properties have been applied. */
@FunctionalInterface
public interface InboxCustomizer {

    /** Called for each {@link InboxConsumer}, by its name, whenever the application starts. */
    void customize(String consumer, InboxBuilder builder);
}

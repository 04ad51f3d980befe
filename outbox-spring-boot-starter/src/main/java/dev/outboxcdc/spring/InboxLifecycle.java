package dev.outboxcdc.spring;

import dev.outboxcdc.inbox.Inbox;
import dev.outboxcdc.inbox.InboxStatus;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Starts and stops the inboxes with the application. An inbox runs only once, so each start makes new ones. */
final class InboxLifecycle implements SmartLifecycle, Monitored {

    private final InboxFactory factory;
    private volatile @Nullable Map<String, Inbox> inboxes;

    InboxLifecycle(InboxFactory factory) {
        this.factory = factory;
    }

    @Override
    public synchronized void start() {
        if (inboxes != null) {
            return;
        }
        Map<String, Inbox> created = factory.createAll();
        inboxes = created;
        try {
            created.values().forEach(Inbox::start);
        } catch (RuntimeException e) {
            // The threads of those that did start would keep the JVM alive.
            stop();
            throw e;
        }
    }

    @Override
    public synchronized void stop() {
        if (inboxes != null) {
            inboxes.values().forEach(Inbox::close);
            inboxes = null;
        }
    }

    @Override
    public boolean isRunning() {
        return inboxes != null;
    }

    @Override
    public String name() {
        return "inbox";
    }

    @Override
    public Report report() {
        Map<String, Inbox> current = inboxes;
        if (current == null) {
            return Report.STOPPED;
        }
        Map<String, InboxStatus> statuses = new TreeMap<>();
        current.forEach((name, inbox) -> statuses.put(name, inbox.status()));
        return new Report(statuses.values().stream().allMatch(InboxStatus::isReady), statuses);
    }
}

package dev.outboxcdc.relay.internal.database;

import java.lang.management.ManagementFactory;
import java.util.UUID;

/** Names this process for the lease and the audit trail. */
public final class InstanceName {

    private InstanceName() {}

    /** As {@code pid@host/random}: unique even for two relays in one JVM, or in containers that look alike. */
    public static String create() {
        return process() + "/" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** As {@code user@host}. */
    public static String user() {
        return System.getProperty("user.name") + process().substring(process().indexOf('@'));
    }

    private static String process() {
        return ManagementFactory.getRuntimeMXBean().getName();
    }
}

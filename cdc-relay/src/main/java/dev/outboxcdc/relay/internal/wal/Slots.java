package dev.outboxcdc.relay.internal.wal;

import dev.outboxcdc.relay.RelayException;
import dev.outboxcdc.relay.internal.database.Lsn;
import dev.outboxcdc.relay.internal.database.Session;
import java.util.concurrent.TimeUnit;

/** Makes, frees and drops the relay's replication slot. */
public final class Slots {

    private static final long RELEASE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int FAILOVER_SLOTS_SINCE = 17;

    private Slots() {}

    /** Drops the slot, ending whatever process holds it. Returns false if there was none. */
    public static boolean drop(Session session) throws InterruptedException {
        ServerView server = free(session);
        if (server.slot() == null) {
            return false;
        }
        session.execute("SELECT pg_drop_replication_slot(?)", server.slotName());
        return true;
    }

    /** Ends a former leader's process that still holds the slot, and returns the view once the slot is free. */
    static ServerView free(Session session) throws InterruptedException {
        long deadline = System.nanoTime() + RELEASE_NANOS;
        ServerView server = ServerView.read(session);
        while (server.slot() != null && server.slot().holder() != 0) {
            if (System.nanoTime() - deadline > 0) {
                throw new RelayException(
                        "Process " + server.slot().holder() + " does not let go of the slot " + server.slotName());
            }
            session.execute("SELECT pg_terminate_backend(?)", server.slot().holder());
            Thread.sleep(20);
            server = ServerView.read(session);
        }
        return server;
    }

    /** Blocks until every transaction that is writing now has ended. Returns the offset that the slot starts at. */
    static long create(Session session, ServerView server) {
        boolean failover = server.version() >= FAILOVER_SLOTS_SINCE && !server.standbysAbsent();
        return session.one(
                "SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput'"
                        + (failover ? ", failover => true)" : ")"),
                row -> Lsn.read(row, "lsn"),
                server.slotName());
    }
}

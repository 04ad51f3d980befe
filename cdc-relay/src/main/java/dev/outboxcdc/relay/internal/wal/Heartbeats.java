package dev.outboxcdc.relay.internal.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outboxcdc.relay.internal.database.Session;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Ties the WAL to the table. Whatever a snapshot sees committed before a message that is emitted after it. So when the
 * message comes back through the stream, every event that the snapshot sees has come through as well.
 */
final class Heartbeats {

    private static final String PREFIX = "outbox-cdc";
    private static final int MAX_UNDER_WAY = 1_000;

    private record Sent(String snapshot, long atNanos) {}

    /** Any role can emit a message, so it carries only a token that nobody can guess. */
    private final Map<String, Sent> underWay = new ConcurrentHashMap<>();

    /** Emits a heartbeat for a snapshot that has been taken already. */
    void send(Session session, String snapshot) {
        if (underWay.size() < MAX_UNDER_WAY) {
            String token = UUID.randomUUID().toString();
            underWay.put(token, new Sent(snapshot, System.nanoTime()));
            session.execute("SELECT pg_logical_emit_message(true, ?, ?)", PREFIX, token);
        }
    }

    /** The snapshot of the heartbeat that a message is, or null if it is somebody else's. */
    @Nullable
    String receive(String prefix, byte[] content) {
        Sent sent = PREFIX.equals(prefix) ? underWay.remove(new String(content, UTF_8)) : null;
        return sent == null ? null : sent.snapshot();
    }

    boolean anyOlderThan(Duration age) {
        long now = System.nanoTime();
        return underWay.values().stream().anyMatch(sent -> now - sent.atNanos() > age.toNanos());
    }
}

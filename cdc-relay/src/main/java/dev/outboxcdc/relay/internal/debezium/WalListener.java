package dev.outboxcdc.relay.internal.debezium;

import dev.outboxcdc.relay.internal.event.Event;
import java.time.Instant;

/** Takes the committed transactions of a slot, in commit order, on the engine's thread. */
public interface WalListener {

    /** The slot is held, and nothing has been read. Running the argument tells the server that the reader is alive. */
    void opened(Runnable keepAlive);

    /** A transaction starts. Its commit time is by the server's clock. */
    void begin(Instant commitTime);

    /** The transaction inserted an event. */
    void insert(Event event) throws InterruptedException;

    /** The transaction emitted a logical message. */
    void message(String prefix, byte[] content);

    /** The transaction is complete. The offset is the end of its commit record. */
    void commit(long commitLsn) throws InterruptedException;

    /** Whether what is being read committed a while ago, so that throughput counts for more than latency. */
    boolean isInBacklog();

    /** How far the slot may be confirmed. */
    long confirmableLsn();
}

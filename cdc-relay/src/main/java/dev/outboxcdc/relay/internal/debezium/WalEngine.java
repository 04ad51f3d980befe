package dev.outboxcdc.relay.internal.debezium;

import dev.outboxcdc.relay.RelayException;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one embedded engine for one stream. An engine is never restarted: it would resume by its own lights. */
public final class WalEngine {

    private static final Logger LOG = LoggerFactory.getLogger(WalEngine.class);
    private static final long STOP_SECONDS = 3;

    private WalEngine() {}

    /** Streams until the calling thread is interrupted, or throws why the stream has ended. */
    public static void stream(StreamRequest request, WalListener listener) throws InterruptedException {
        Tap tap = new Tap(request, listener);
        DebeziumEngine<?> engine = DebeziumEngine.create(Connect.class)
                .using(engineProperties(request))
                .using(WalEngine.class.getClassLoader())
                .using((success, message, failure) ->
                        tap.end(new RelayException("Debezium has stopped: " + message, failure)))
                .notifying((records, committer) -> {})
                .build();
        Thread thread = new Thread(() -> TapTask.handOver(tap, engine), "outbox-engine");
        thread.setContextClassLoader(WalEngine.class.getClassLoader());
        thread.start();
        try {
            throw tap.awaitEnd();
        } finally {
            stop(tap, engine, thread);
        }
    }

    /** The engine cannot be closed while its task starts. Once the tap has ended, that time is over. */
    private static void stop(Tap tap, DebeziumEngine<?> engine, Thread thread) throws InterruptedException {
        tap.abort();
        if (!tap.awaitEnd(STOP_SECONDS)) {
            LOG.warn("The WAL reader has not stopped within {} seconds", STOP_SECONDS);
        }
        try {
            engine.close();
        } catch (IOException | IllegalStateException e) {
            LOG.debug("The engine had stopped by itself", e);
        }
        thread.join(TimeUnit.SECONDS.toMillis(STOP_SECONDS));
    }

    /** The engine logs these, so the connection's settings go to the task by another way. */
    private static Properties engineProperties(StreamRequest request) {
        Properties properties = new Properties();
        properties.put("name", request.slot());
        properties.put("topic.prefix", request.slot());
        properties.put("connector.class", TapConnector.class.getName());
        // It stays empty. The offsets are the relay's checkpoints.
        properties.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        properties.put("errors.max.retries", "0");
        return properties;
    }
}

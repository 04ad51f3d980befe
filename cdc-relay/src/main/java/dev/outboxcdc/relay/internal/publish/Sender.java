package dev.outboxcdc.relay.internal.publish;

import dev.outboxcdc.relay.internal.event.CloudEventRecord;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A producer that is good for one failure. Left open, even an idempotent producer lets later records overtake one that
 * was rejected or has expired. With one request in flight, closing it inside the failing callback stops them in time.
 */
final class Sender implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    record Failure(String topic, Exception exception) {}

    private final Producer<byte[], byte[]> producer;
    private final PublishObserver observer;
    private final Semaphore flushWanted = new Semaphore(0);
    private final Thread flusher = new Thread(this::flushOnRequest, "outbox-flusher");
    private final AtomicReference<@Nullable Failure> firstFailure = new AtomicReference<>();

    Sender(Producer<byte[], byte[]> producer, PublishObserver observer) {
        this.producer = producer;
        this.observer = observer;
        flusher.setDaemon(true);
        flusher.start();
    }

    /** Returns false, with the reason in the delivery, if the producer did not take the record. */
    boolean send(Delivery<?> delivery) throws InterruptedException {
        Thread caller = Thread.currentThread();
        delivery.failure = null;
        try {
            delivery.attempt =
                    producer.send(CloudEventRecord.of(delivery.event(), delivery.topic), (metadata, failure) -> {
                        if (failure == null) {
                            delivery.acknowledged = true;
                            observer.acknowledged(System.nanoTime() - delivery.committedAtNanos);
                        } else if (Thread.currentThread() == caller) {
                            delivery.failure = failure; // It was never queued, so nothing is behind it.
                        } else {
                            abandon(delivery, failure);
                        }
                    });
        } catch (InterruptException e) {
            throw new InterruptedException();
        } catch (KafkaException | IllegalStateException e) {
            abandon(delivery, e);
        }
        return delivery.failure == null;
    }

    /** Ends the producer's wait for fuller batches. A thread of its own does it, because a flush blocks. */
    void hurry() {
        flushWanted.release();
    }

    /** What closed the producer, if anything has. */
    @Nullable
    Failure failure() {
        return firstFailure.get();
    }

    void abandon(Delivery<?> delivery, Exception failure) {
        // In this order, so that whoever sees the failure also sees that the sender is spent.
        boolean first = firstFailure.compareAndSet(null, new Failure(delivery.topic, failure));
        delivery.failure = failure;
        if (first) {
            producer.close(Duration.ZERO);
        }
    }

    /** Drops what is unsent. No callback runs after this has returned. */
    @Override
    public void close() {
        flusher.interrupt();
        // An interrupt would keep the producer from waiting for its own thread.
        boolean interrupted = Thread.interrupted();
        try {
            producer.close(Duration.ZERO);
        } catch (InterruptException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void flushOnRequest() {
        try {
            while (true) {
                flushWanted.acquire();
                flushWanted.drainPermits();
                producer.flush();
            }
        } catch (InterruptedException | InterruptException e) {
            LOG.trace("The sender is closed");
        }
    }
}

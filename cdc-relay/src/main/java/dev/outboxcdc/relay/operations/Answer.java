package dev.outboxcdc.relay.operations;

import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.jspecify.annotations.Nullable;

/** What Kafka said to an admin call: a value or a failure. */
record Answer<T>(@Nullable T value, @Nullable Throwable failure) {

    static <T> Answer<T> await(KafkaFuture<T> call) throws InterruptedException {
        try {
            return new Answer<>(call.get(), null);
        } catch (ExecutionException e) {
            return new Answer<>(null, e.getCause());
        }
    }

    boolean failedWith(Class<? extends Throwable> type) {
        return type.isInstance(failure);
    }

    String reason() {
        return failure == null ? "" : String.valueOf(failure.getMessage());
    }

    T orThrow() {
        if (value == null) {
            throw new KafkaException(failure);
        }
        return value;
    }
}

package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link KafkaSession} going, and starts a new one from the committed offsets whenever it fails. */
final class TopicLoop implements Runnable {
    /** Also proves that the tables exist. */
    private static final String REGISTER = """
            INSERT INTO inbox.consumers (name, group_id, topics, id_retention) VALUES (?, ?, ?, ?::interval)
            ON CONFLICT (name) DO UPDATE
            SET group_id = excluded.group_id, topics = excluded.topics, id_retention = excluded.id_retention
            RETURNING generation""";

    private final Engine engine;
    private final Map<String, Object> kafkaSettings;
    private final ScheduledExecutorService workers;
    private final CompletableFuture<Optional<InboxException>> firstAttempt = new CompletableFuture<>();
    private final CountDownLatch stop = new CountDownLatch(1);
    private volatile @Nullable KafkaSession session;

    TopicLoop(Engine engine, Map<String, Object> kafkaSettings, ScheduledExecutorService workers) {
        this.engine = engine;
        this.kafkaSettings = kafkaSettings;
        this.workers = workers;
    }

    /** Waits for the first attempt to reach the tables. An outage is no refusal. */
    Optional<InboxException> awaitRefusal(Duration atMost) {
        try {
            return firstAttempt.get(atMost.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException | TimeoutException stillWaiting) {
            return Optional.empty();
        }
    }

    Optional<KafkaSession> session() {
        return Optional.ofNullable(session);
    }

    void stop() {
        stop.countDown();
        firstAttempt.complete(Optional.empty());
    }

    @Override
    public void run() {
        try {
            Duration pause = Duration.ZERO;
            while (!stop.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                pause = runSession();
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private Duration runSession() {
        try (var opened = new KafkaSession(engine, kafkaSettings, register(), workers)) {
            session = opened;
            while (stop.getCount() > 0 && opened.pollOnce()) {
                if (opened.isSilent()) {
                    reportKafka("no answer from " + kafkaSettings.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG));
                } else if (opened.hasJoined()) {
                    engine.problems.clear(this);
                }
            }
            return Duration.ZERO;
        } catch (InboxException e) {
            firstAttempt.complete(Failures.isCircumstantial(e) ? Optional.empty() : Optional.of(e));
            return engine.problems.report(this, e);
        } catch (RuntimeException | Error e) {
            return stop.getCount() > 0 ? reportKafka(Failures.summarize(e)) : Duration.ZERO;
        } finally {
            session = null;
        }
    }

    /** The generation is read before the group's offsets, so a reset between the two is noticed. */
    private long register() {
        Statements sql = engine.database.statements();
        List<Long> generation = sql.query(
                REGISTER,
                row -> row.getLong(1),
                engine.settings.consumer(),
                String.valueOf(kafkaSettings.get(ConsumerConfig.GROUP_ID_CONFIG)),
                engine.settings.topics().toArray(String[]::new),
                engine.settings.idRetention().toString());
        engine.run(sql);
        firstAttempt.complete(Optional.empty());
        return generation.get(0);
    }

    private Duration reportKafka(String message) {
        return engine.problems.report(this, InboxMetrics.ErrorKind.KAFKA, "Kafka: " + message);
    }
}

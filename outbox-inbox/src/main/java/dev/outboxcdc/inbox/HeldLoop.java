package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Applies held events when they are due: retries, and waiting events whose turn has come. Any instance may. */
final class HeldLoop implements Runnable {
    private static final Duration IDLE = Duration.ofMillis(250);

    private final Engine engine;
    private final Supplier<Optional<KafkaSession>> session;

    HeldLoop(Engine engine, Supplier<Optional<KafkaSession>> session) {
        this.engine = engine;
        this.session = session;
    }

    @Override
    public void run() {
        try {
            while (!engine.isStopping()) {
                engine.awaitRelease(runOnce());
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long to wait before the next round. */
    private Duration runOnce() {
        try {
            boolean busy = applyDue();
            engine.problems.clear(this);
            return busy ? Duration.ZERO : IDLE;
        } catch (Batch.ConsumerReset e) {
            return IDLE;
        } catch (RuntimeException | Error e) {
            return engine.problems.report(this, engine.database.explain(e));
        }
    }

    private boolean applyDue() throws Batch.ConsumerReset {
        Statements sql = engine.database.statements().byIndex();
        String consumer = engine.settings.consumer();
        List<Long> generation =
                sql.query("SELECT generation FROM inbox.consumers WHERE name = ?", row -> row.getLong(1), consumer);
        // While there is a backlog, an earlier version of a joining aggregate may still be in it.
        boolean caughtUp = session.get().filter(KafkaSession::hasCaughtUp).isPresent();
        List<Delivery> due = new HeldEvents(consumer).due(sql, caughtUp, engine.settings.batchSize());
        engine.run(sql);
        if (due.isEmpty()) {
            return false;
        }
        var applier = new Applier(engine, Origin.heldEvents(generation.get(0)));
        int done = 0;
        while (done < due.size() && !engine.isStopping()) {
            done += applier.apply(applier.nextBatch(due.subList(done, due.size())));
        }
        return true;
    }
}

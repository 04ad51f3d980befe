package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.List;

/** Forgets expired ids and refreshes the gauges of held events. */
final class Housekeeper implements Runnable {
    static final Duration INTERVAL = Duration.ofSeconds(5);

    private static final int PURGE_BATCH = 5000;

    /** Any consumer's expired ids, so that those of a retired one go too. */
    private static final String PURGE = """
            WITH purged AS (
                DELETE FROM inbox.processed WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM inbox.processed WHERE expires_at < now()
                    ORDER BY expires_at LIMIT ? FOR UPDATE SKIP LOCKED))
                RETURNING 1)
            SELECT count(*) FROM purged""";

    private final Engine engine;

    Housekeeper(Engine engine) {
        this.engine = engine;
    }

    @Override
    public void run() {
        try {
            Statements sql = engine.database.statements();
            List<ConsumerSummary> summaries = InboxQueries.consumers(sql, engine.settings.consumer());
            engine.run(sql);
            summaries.forEach(engine.metrics::observe);

            long deadline = System.nanoTime() + INTERVAL.toNanos();
            boolean more = true;
            while (more && System.nanoTime() - deadline < 0 && !engine.isStopping()) {
                more = purge() == PURGE_BATCH;
            }
            engine.problems.clear(this);
        } catch (RuntimeException | Error e) {
            engine.problems.report(this, engine.database.explain(e));
        }
    }

    private int purge() {
        Statements sql = engine.database.statements().byIndex();
        List<Integer> purged = sql.query(PURGE, row -> row.getInt(1), PURGE_BATCH);
        engine.run(sql);
        return purged.get(0);
    }
}

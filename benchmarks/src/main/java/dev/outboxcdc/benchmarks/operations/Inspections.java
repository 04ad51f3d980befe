package dev.outboxcdc.benchmarks.operations;

import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.relay.operations.Progress;
import dev.outboxcdc.relay.operations.Status;
import dev.outboxcdc.relay.operations.VerifyRequest;
import dev.outboxcdc.relay.operations.VerifyResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The operations that only read. */
final class Inspections {

    private static final int STATUS_CALLS = 21;
    private static final long WEEK_SECONDS = Duration.ofDays(7).toSeconds();

    private final LargeOutbox outbox;

    Inspections(LargeOutbox outbox) {
        this.outbox = outbox;
    }

    void measureStatus(long rows) {
        outbox.load(rows, 4);
        outbox.pretendDelivered(Duration.ofDays(7));
        outbox.database().execute("""
                INSERT INTO outbox.checkpoints (stored_at, lsn, snapshot, last_position, cluster)
                SELECT stored_at + n * interval '1 s', lsn, snapshot, last_position, cluster
                FROM outbox.checkpoints, generate_series(1, ?) n""", WEEK_SECONDS);
        timeStatus(String.format("%,d rows and a week of checkpoints", rows), 0);
        outbox.load(5_000, 4);
        timeStatus("with a backlog of 5,000", 5_000);
        outbox.load(rows / 5, 4);
        timeStatus(String.format("with a backlog of %,d", rows / 5 + 5_000), rows / 5 + 5_000);
    }

    /** The time includes connecting. */
    private void timeStatus(String label, long backlog) {
        List<Double> millis = new ArrayList<>();
        for (int call = 0; call < STATUS_CALLS; call++) {
            long start = System.nanoTime();
            Status status = outbox.operations().status();
            millis.add(LargeOutbox.secondsSince(start) * 1_000);
            LargeOutbox.require(status.backlog() == backlog, status);
        }
        System.out.printf(
                "status, %s: median %.0f ms, first %.0f ms%n", label, LargeOutbox.median(millis), millis.get(0));
    }

    /** Each event has an aggregate of its own, which is the worst case for memory. */
    void measureVerify(long events) throws InterruptedException {
        outbox.load(events, 1);
        outbox.relayUntil(outbox.config().mode(RelayMode.POLL), status -> status.backlog() == 0);

        long start = System.nanoTime();
        VerifyResult result = outbox.operations().verify(VerifyRequest.all(), Progress.NONE);
        double seconds = LargeOutbox.secondsSince(start);

        LargeOutbox.require(result.ok() && result.checked() == events, result);
        System.out.printf(
                "verify, %,d events: %.1f s, %,.0f events/s, in a heap of at most %d MiB%n",
                events, seconds, events / seconds, Runtime.getRuntime().maxMemory() >> 20);
    }
}

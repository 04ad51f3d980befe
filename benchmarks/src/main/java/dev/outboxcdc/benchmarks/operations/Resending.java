package dev.outboxcdc.benchmarks.operations;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.operations.Progress;
import dev.outboxcdc.relay.operations.ReplayRequest;
import dev.outboxcdc.relay.operations.ReplayResult;
import dev.outboxcdc.relay.operations.VerifyRequest;
import dev.outboxcdc.relay.operations.VerifyResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The two ways in which events leave other than by the relay's source. */
final class Resending {

    private static final int REPLAYS = 5;

    private final LargeOutbox outbox;

    Resending(LargeOutbox outbox) {
        this.outbox = outbox;
    }

    void measureReplay(long events) {
        outbox.pretendDelivered(Duration.ZERO);
        ReplayRequest request =
                ReplayRequest.fromLsn(outbox.operations().checkpoints(1).get(0).lsn());
        outbox.load(events, 4);
        outbox.pretendDelivered(Duration.ZERO);
        List<Double> rates = new ArrayList<>();
        for (int round = 0; round < REPLAYS; round++) {
            long start = System.nanoTime();
            ReplayResult result = outbox.operations().replay(request, LargeOutbox.WHY, Progress.NONE);
            rates.add(events / LargeOutbox.secondsSince(start));
            LargeOutbox.require(result.events() == events, result);
        }
        requireOnKafka(events);
        System.out.printf(
                "replay, %,d events: median %,.0f events/s, first %,.0f%n",
                events, LargeOutbox.median(rates), rates.get(0));
    }

    void measureParked(long aggregates) throws InterruptedException {
        long events = 2 * aggregates;
        outbox.load(events, 2);
        long start = System.nanoTime();
        try (Relay relay = Relay.create(outbox.config().createTopics(false).build())) {
            relay.start();
            outbox.await(status -> status.parkedEvents() == events && status.backlog() == 0);
            double parking = LargeOutbox.secondsSince(start);
            long heap = LargeOutbox.liveHeapMegabytes();

            start = System.nanoTime();
            outbox.operations().status();
            double status = LargeOutbox.secondsSince(start);

            start = System.nanoTime();
            outbox.topics().create("order", 6);
            outbox.await(now -> now.parkedEvents() == 0);
            System.out.printf(
                    "parked, %,d aggregates of 2 events: parked in %.1f s with %d MiB live, status in %.0f ms, released in %.1f s%n",
                    aggregates, parking, heap, status * 1_000, LargeOutbox.secondsSince(start));
        }
        requireOnKafka(events);
    }

    private void requireOnKafka(long events) {
        VerifyResult result = outbox.operations().verify(VerifyRequest.all(), Progress.NONE);
        LargeOutbox.require(result.ok() && result.checked() == events, result);
    }
}

package dev.outboxcdc.cli.http;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayState;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * This instance's state and running totals. The browser turns successive readings into charts, so the relay keeps no
 * history and does no work while nobody looks.
 */
record Activity(RelayState state, long published, List<Bucket> latency) {

    /** How many events Kafka has acknowledged within so many seconds of their commit. */
    record Bucket(double seconds, long events) {}

    static Activity of(Relay relay, MeterRegistry registry) {
        Timer latency = registry.find("outbox.relay.latency").timer();
        // A relay removes its meters when it closes.
        HistogramSnapshot totals = latency == null ? HistogramSnapshot.empty(0, 0, 0) : latency.takeSnapshot();
        return new Activity(
                relay.state(),
                totals.count(),
                Stream.of(totals.histogramCounts())
                        .map(bucket -> new Bucket(bucket.bucket(TimeUnit.SECONDS), (long) bucket.count()))
                        .toList());
    }
}

package dev.outboxcdc.relay.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class RetryPolicyTest {

    private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

    @Property(seed = "1")
    void aDelayIsBetweenHalfOfItsDoublingCeilingAndAllOfIt(@ForAll @IntRange(min = 1) int failures, @ForAll long seed) {
        long ceiling = failures > 6 ? 60_000 : 1_000L << (failures - 1);

        assertThat(BACKOFF.delay(failures, new Random(seed)).toMillis()).isBetween(ceiling / 2, ceiling);
    }

    @Example
    void clientsThatFailTogetherDoNotRetryTogether() {
        Random random = new Random(1);

        assertThat(Stream.generate(() -> BACKOFF.delay(10, random)).limit(100).distinct())
                .hasSizeGreaterThan(90);
    }

    @Property(seed = "2")
    void retriesEndAtWhicheverBoundComesFirst(
            @ForAll @IntRange(min = 1, max = 20) int attempts, @ForAll @IntRange(max = 20) int hours) {
        Optional<Duration> delay = new RetryPolicy(BACKOFF, 10, Duration.ofHours(12))
                .nextDelay(attempts, Duration.ofHours(hours), new Random(1));

        assertThat(delay)
                .isEqualTo(
                        attempts < 10 && hours < 12
                                ? Optional.of(BACKOFF.delay(attempts, new Random(1)))
                                : Optional.empty());
    }
}

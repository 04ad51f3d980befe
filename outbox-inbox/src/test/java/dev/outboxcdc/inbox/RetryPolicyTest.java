package dev.outboxcdc.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class RetryPolicyTest {
    @Property(seed = "1", tries = 300)
    void delaysDoubleUpToTheLimitAndAreJittered(
            @ForAll @IntRange(min = 1, max = 5000) int attempts, @ForAll long seed) {
        long nominal = attempts > 8 ? 60_000 : 250L << (attempts - 1);
        var random = new Random(seed);

        Set<Long> delays = Stream.generate(
                        () -> RetryPolicy.DEFAULT.delayAfter(attempts, random).toMillis())
                .limit(20)
                .collect(Collectors.toSet());

        assertThat(delays)
                .hasSizeGreaterThan(1)
                .allSatisfy(delay -> assertThat(delay).isBetween(nominal / 2, nominal));
    }
}

package dev.outboxcdc.relay.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayState;
import dev.outboxcdc.relay.RelayState.Phase;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class HealthTest {

    private static final long SECOND = 1_000_000_000;

    @Property(seed = "1")
    void readyMeansAtWorkWithKafkaUpAndRecentProgress(
            @ForAll Phase phase,
            @ForAll boolean kafkaUp,
            @ForAll long progressNanos,
            @ForAll @IntRange(max = 20) int secondsSince) {
        Health health = new Health();
        health.enter(phase, "doing");
        health.kafkaProbed(kafkaUp ? Optional.empty() : Optional.of("down"));
        assertThat(health.state(progressNanos).ready()).isFalse();
        health.progressed(progressNanos);

        RelayState state = health.state(progressNanos + secondsSince * SECOND);

        boolean atWork = phase.isLeader() || phase == Phase.STANDBY;
        assertThat(state.ready()).isEqualTo(atWork && kafkaUp && secondsSince < 10);
        assertThat(state.detail().equals("doing")).isEqualTo(state.ready() || !atWork);
    }

    @Property(seed = "2")
    void progressAndWaitsCountOnlyWithinOneRoleAndClosedIsFinal(@ForAll Phase before, @ForAll Phase after) {
        Health health = new Health();
        health.kafkaProbed(Optional.empty());
        health.enter(before, "before");
        health.progressed(0);
        health.waiting("a topic");
        health.enter(after, "after");

        boolean sameRole = before.isLeader() && after.isLeader() || before == Phase.STANDBY && after == Phase.STANDBY;
        assertThat(health.state(0).ready()).isEqualTo(sameRole);
        assertThat(health.state(10 * SECOND).detail().equals("a topic")).isEqualTo(sameRole);
        assertThat(health.state(0).phase()).isEqualTo(before == Phase.CLOSED ? Phase.CLOSED : after);
    }
}

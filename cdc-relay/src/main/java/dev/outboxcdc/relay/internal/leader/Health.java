package dev.outboxcdc.relay.internal.leader;

import dev.outboxcdc.relay.RelayState;
import dev.outboxcdc.relay.RelayState.Phase;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gathers what the relay's threads report, and judges from it whether the relay is ready. */
final class Health {

    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final String SILENCE =
            "No progress for 10 seconds: PostgreSQL is silent, or Kafka does not acknowledge what was sent";

    private Phase phase = Phase.STARTING;
    private String detail = "Starting";
    private Optional<String> kafkaProblem = Optional.of("Kafka has not answered yet");
    private OptionalLong progressNanos = OptionalLong.empty();
    private @Nullable String waitingFor;

    synchronized void enter(Phase next, String nextDetail) {
        if (phase == Phase.CLOSED) {
            return;
        }
        if (next != phase && !(next.isLeader() && phase.isLeader())) {
            progressNanos = OptionalLong.empty();
            waitingFor = null;
        }
        phase = next;
        detail = nextDetail;
    }

    /** A leader's heartbeat has come back or its events have been acknowledged; a standby has seen the lease. */
    synchronized void progressed(long atNanos) {
        progressNanos = OptionalLong.of(atNanos);
        waitingFor = null;
    }

    synchronized void waiting(String reason) {
        waitingFor = reason;
    }

    synchronized void kafkaProbed(Optional<String> problem) {
        kafkaProblem = problem;
    }

    synchronized RelayState state(long nowNanos) {
        if (!phase.isLeader() && phase != Phase.STANDBY) {
            return new RelayState(phase, false, detail);
        }
        Optional<String> problem = kafkaProblem.or(() -> silence(nowNanos));
        return new RelayState(phase, problem.isEmpty(), problem.orElse(detail));
    }

    private Optional<String> silence(long nowNanos) {
        if (progressNanos.isEmpty()) {
            return Optional.of(Objects.requireNonNullElse(waitingFor, detail + ", with no progress yet"));
        }
        if (nowNanos - progressNanos.getAsLong() < SILENCE_NANOS) {
            return Optional.empty();
        }
        return Optional.of(Objects.requireNonNullElse(waitingFor, SILENCE));
    }
}

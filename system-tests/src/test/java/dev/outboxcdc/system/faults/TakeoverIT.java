package dev.outboxcdc.system.faults;

import static dev.outboxcdc.system.faults.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayMode;
import dev.outboxcdc.testkit.DeliveryCheck;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Prints how long events stand still when the leader goes. It asserts only that they all arrive. */
@Tag("long")
class TakeoverIT {
    private static final int ROUNDS = Integer.getInteger("takeover.rounds", 1);
    private static final int EVENTS_PER_SECOND = 200;
    private static final Duration RESOLUTION = Duration.ofMillis(20);

    @Test
    void standbyTakesOverFromAKilledLeaderAndFromAStoppedOne() throws Exception {
        try (Deployment deployment = new Deployment("takeover", new Deployment.Layout(RelayMode.WAL, 2, 1, 0));
                Writers writers = new Writers(deployment.database, 1, EVENTS_PER_SECOND)) {
            for (int round = 0; round < ROUNDS; round++) {
                takeOver(deployment, "KILL");
                takeOver(deployment, "TERM");
            }
            writers.stop();
            assertThat(DeliveryCheck.of(deployment.database, deployment.brokers.cluster())
                            .await()
                            .events())
                    .isEqualTo(writers.committed() + 2L * ROUNDS);
        }
    }

    /** Times the way from the signal to the arrival of an event that only the successor can have sent. */
    private static void takeOver(Deployment deployment, String signal) throws Exception {
        String topic = "outbox.event." + UUID.randomUUID();
        deployment.brokers.cluster().createTopic(topic, 1);
        await("both relays are ready").until(deployment.relays::areReady);
        Relays.Instance leader = deployment.relays.leader().orElseThrow();

        long start = System.nanoTime();
        leader.process().signal(signal);
        await("another relay leads")
                .pollInterval(RESOLUTION)
                .until(() -> deployment
                        .relays
                        .leader()
                        .filter(next -> next != leader)
                        .isPresent());
        deployment.database.execute("""
                INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, topic)
                VALUES ('/probe', 'probe', 'probe', 'probe.v1', ?)""", topic);
        await("the event arrives").pollInterval(RESOLUTION).until(() -> deployment.brokers.records(topic) > 0);
        System.out.printf("Takeover after SIG%s: %d ms%n", signal, (System.nanoTime() - start) / 1_000_000);

        leader.process().awaitExit();
        leader.process().start();
    }
}

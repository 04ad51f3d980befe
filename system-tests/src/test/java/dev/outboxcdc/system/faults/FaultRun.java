package dev.outboxcdc.system.faults;

import static dev.outboxcdc.system.faults.Patience.awaitThroughOutages;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.outboxcdc.relay.operations.Status;
import dev.outboxcdc.testkit.DeliveryCheck;
import dev.outboxcdc.testkit.LocalBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.core.ConditionFactory;

/** Strikes a deployment round by round while writers keep it busy, and then checks what was delivered. */
final class FaultRun {
    /** The writers' rate spreads the events over rounds of this length. */
    private static final int SECONDS_PER_ROUND = 7;

    private final Deployment deployment;
    private final Writers writers;

    private FaultRun(Deployment deployment, Writers writers) {
        this.deployment = deployment;
        this.writers = writers;
    }

    /** The system properties {@code faults.events}, {@code faults.count} and {@code faults.seed} take precedence. */
    static void run(String name, Deployment.Layout layout, List<Fault> kinds, int faults, long events)
            throws Exception {
        Instant start = Instant.now();
        long seed = Long.getLong("faults.seed", ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
        long leastEvents = Long.getLong("faults.events", events);
        List<Schedule.Round> rounds =
                Schedule.draw(seed, kinds, Integer.getInteger("faults.count", faults), layout.mode());
        long rate = Math.max(1, leastEvents / rounds.size() / SECONDS_PER_ROUND);

        try (Deployment deployment = new Deployment(name, layout);
                Writers writers = new Writers(deployment.database, seed, rate)) {
            FaultRun run = new FaultRun(deployment, writers);
            run.print("Fault run %s with seed %d, logs in %s", name, seed, deployment.logs);
            for (int i = 0; i < rounds.size(); i++) {
                run.print("  round %d, %s", i + 1, rounds.get(i));
            }
            try {
                run.play(rounds, leastEvents);
                DeliveryCheck.Report report = run.check();
                run.print(
                        "Fault run %s with seed %d passed in %d s: %d events, %d duplicates, %s",
                        name,
                        seed,
                        Duration.between(start, Instant.now()).toSeconds(),
                        report.events(),
                        report.duplicates(),
                        count(rounds));
            } catch (Exception | AssertionError e) {
                run.print("Failed: %s", e);
                throw new AssertionError(
                        "Fault run %s with seed %d, logs in %s: %s".formatted(name, seed, deployment.logs, e), e);
            }
        }
    }

    private void play(List<Schedule.Round> rounds, long events) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (int i = 0; i < rounds.size(); i++) {
                Schedule.Round round = rounds.get(i);
                long share = events * i / rounds.size();
                awaitProgress(share + " events are written").until(() -> writers.committed() >= share);
                Strike strike = awaitFlow(round);
                writers.aimFor(events * (i + 1) / rounds.size());
                print("Round %d begins at %d events, %s", i + 1, writers.committed(), round);
                List<Callable<Schedule.Step>> steps = round.steps().stream()
                        .<Callable<Schedule.Step>>map(step -> () -> {
                            strike.carryOut(step);
                            print("  %s is over", step.fault());
                            return step;
                        })
                        .toList();
                for (Future<?> step : threads.invokeAll(steps)) {
                    step.get();
                }
            }
        } finally {
            threads.shutdownNow();
        }
        writers.aimFor(Long.MAX_VALUE);
        awaitProgress(events + " events are written")
                .pollInterval(Duration.ofMillis(500))
                .until(() -> deployment.database.value(Long.class, "SELECT count(*) FROM outbox.events") >= events);
        writers.stop();
    }

    /** Waits until events move again, so that no fault strikes what is idle or still down, and finds who moves them. */
    private Strike awaitFlow(Schedule.Round round) throws Exception {
        Brokers brokers = deployment.brokers;
        long effect = deployment.consumers.latestEffect();
        awaitProgress("all replicas are in sync").until(brokers::areInSync);
        long records = awaitProgress("Kafka answers").until(() -> brokers.records(Workload.ORDER_TOPIC), any -> true);
        if (round.waitsForCatchUp()) {
            awaitCatchUp();
        }
        awaitProgress("the relay publishes").until(() -> brokers.records(Workload.ORDER_TOPIC) > records);
        Optional<Child> consumer = round.aimsAt(Fault.Target.CONSUMER)
                ? awaitProgress("a consumer applies events")
                        .until(() -> deployment.consumers.busySince(effect), Optional::isPresent)
                : Optional.empty();
        LocalBroker broker = awaitProgress("the partition has a leader")
                .until(() -> brokers.leaderOfPartition(round.partition()), any -> true);
        Relays.Instance leader = awaitProgress("a relay leads")
                .until(deployment.relays::leader, Optional::isPresent)
                .orElseThrow();
        return new Strike(deployment, leader, broker, consumer);
    }

    private void awaitCatchUp() {
        String now = deployment.database.value(String.class, "SELECT pg_current_xact_id()");
        awaitProgress("the leader is past any refill and has caught up")
                .until(() -> deployment.database.value(Boolean.class, """
                SELECT pg_visible_in_snapshot(?::xid8, snapshot) AND detail ~ '^(Streaming|Polling)'
                FROM outbox.checkpoints, outbox.lease ORDER BY id DESC LIMIT 1""", now));
    }

    /** Lets all come to rest first, since a repeat that is still on its way could have a second effect. */
    private DeliveryCheck.Report check() throws IOException {
        print("The faults and the writers have stopped");
        awaitProgress("the relay has nothing left to send").until(() -> {
            Status status = deployment.operator.status();
            return status.backlog() == 0 && status.parkedEvents() == 0;
        });
        awaitProgress("the consumers have read all records")
                .atMost(Patience.LIMIT.plusMillis(writers.committed()))
                .until(() -> deployment.brokers.consumerLag() == 0);
        print("Checking");
        return deployment
                .consumers
                .addTo(DeliveryCheck.of(deployment.database, deployment.brokers.cluster()))
                .discarded(deployment.operator.discarded())
                .await();
    }

    private ConditionFactory awaitProgress(String condition) {
        return awaitThroughOutages(condition).failFast(() -> {
            deployment.relays.requireAlive();
            deployment.consumers.requireAlive();
            writers.requireAlive();
        });
    }

    private synchronized void print(String format, Object... arguments) throws IOException {
        String line = Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + format.formatted(arguments) + "\n";
        System.out.print(line);
        Files.writeString(deployment.logs.resolve("run.log"), line, CREATE, APPEND);
    }

    private static String count(List<Schedule.Round> rounds) {
        Map<Fault, Long> byKind = rounds.stream()
                .flatMap(round -> round.steps().stream())
                .map(Schedule.Step::fault)
                .filter(fault -> !fault.isRemedy())
                .collect(groupingBy(fault -> fault, TreeMap::new, counting()));
        return byKind.values().stream().mapToLong(Long::longValue).sum() + " faults " + byKind;
    }
}

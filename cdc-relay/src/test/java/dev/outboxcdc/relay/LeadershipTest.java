package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.await;
import static dev.outboxcdc.relay.RelayFixture.awaitLeading;
import static dev.outboxcdc.relay.RelayFixture.awaitPhase;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.RelayState.Phase;
import dev.outboxcdc.testkit.LocalPostgres;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OutboxExtension.class)
class LeadershipTest {

    @ParameterizedTest
    @EnumSource
    void ofRelaysThatStartAtOnceOneLeadsAndTheOthersAreReadyToFollow(
            RelayMode mode, TestDatabase database, TestTopics topics) throws Exception {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            List<Relay> relays = new ArrayList<>(Stream.generate(() -> outbox.start(outbox.config(mode)))
                    .limit(3)
                    .toList());
            try (Writers writers = new Writers(database)) {
                while (relays.size() > 1) {
                    await().until(() -> relays.stream()
                                    .allMatch(relay -> relay.state().ready())
                            && relays.stream()
                                            .filter(relay -> relay.state().phase() == Phase.STANDBY)
                                            .count()
                                    == relays.size() - 1);
                    writers.awaitMoreCommits(20);
                    Relay leader = relays.stream()
                            .filter(relay -> relay.state().phase().isLeader())
                            .findAny()
                            .orElseThrow();
                    leader.close();
                    relays.remove(leader);
                }
            }

            outbox.check().await();
            outbox.assertNoCheckpointMovedBack();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLeaderThatWasReplacedUnawaresStoresNothingMoreAndStandsBy(
            RelayMode mode, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            Relay relay = outbox.lead(mode);
            database.execute(
                    "UPDATE outbox.lease SET epoch = epoch + 1, owner = 'another', expires_at = now() + interval '1 h'");
            long stored = database.value(Long.class, "SELECT max(id) FROM outbox.checkpoints");
            outbox.write(10);

            awaitPhase(relay, Phase.STANDBY);
            assertThat(database.value(Long.class, "SELECT max(id) FROM outbox.checkpoints"))
                    .isEqualTo(stored);
            assertThat(database.value(Boolean.class, "SELECT expires_at > now() + interval '30 min' FROM outbox.lease"))
                    .isTrue();

            database.execute("UPDATE outbox.lease SET expires_at = now()");
            outbox.awaitCheckpoint();
            outbox.check().await();
        }
    }

    @Tag("long")
    @ResourceLock("child JVMs")
    @ParameterizedTest
    @CsvSource({"WAL, clean", "WAL, KILL", "POLL, clean", "POLL, KILL"})
    void aStandbyTakesOverFromAProcessThatEnds(
            RelayMode mode, String end, TestDatabase database, TestTopics topics, @TempDir Path folder)
            throws Exception {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics);
                RelayProcess leader =
                        new RelayProcess(outbox.config(mode).checkpointInterval(Duration.ofSeconds(1)), folder)) {
            outbox.write(10);
            outbox.awaitLeader();
            try (RelayProcess standby =
                    new RelayProcess(outbox.config(mode).checkpointInterval(Duration.ofSeconds(1)), folder)) {
                standby.awaitLog("Standing by");
                outbox.awaitCheckpoint();
                Thread.sleep(3_000); // A standby is usually older than its JVM's start.

                long ended = System.currentTimeMillis();
                if (end.equals("clean")) {
                    leader.beginCleanStop();
                } else {
                    leader.signal(end);
                }
                await().until(() -> database.value(Long.class, "SELECT epoch FROM outbox.lease") > 1);
                long leased = System.currentTimeMillis();
                database.execute(OpenTransaction.insertFor("after"));
                await().until(() -> topics.records("order").size() > 10);
                System.out.printf(
                        "%s, %s: lease after %d ms, first event after %d ms%n",
                        mode, end, leased - ended, System.currentTimeMillis() - ended);

                outbox.check().await();
                standby.beginCleanStop();
                standby.awaitCleanExit();
            }
        }
    }

    @Tag("long")
    @ResourceLock("child JVMs")
    @ParameterizedTest
    @EnumSource
    void aLeaderThatIsThawedAfterTheTakeoverMovesNothingBack(RelayMode mode, TestTopics topics, @TempDir Path folder)
            throws Exception {
        try (LocalPostgres postgres = LocalPostgres.builder().start();
                RelayFixture outbox = new RelayFixture(postgres.createDatabase().migrate(), topics);
                RelayProcess frozen = new RelayProcess(outbox.config(mode), folder)) {
            outbox.awaitLeader();
            int standbys = frozen.log().split("Standing by", -1).length;
            Relay successor = outbox.start(outbox.config(mode));
            try (Writers writers = new Writers(outbox.database())) {
                writers.awaitMoreCommits(200);
                frozen.signal("STOP");
                awaitLeading(successor);
                writers.awaitMoreCommits(200);
                frozen.signal("CONT");
                await().until(() -> frozen.log().split("Standing by", -1).length > standbys);
                writers.awaitMoreCommits(200);
            }

            outbox.awaitCheckpoint();
            outbox.check().await();
            outbox.assertNoCheckpointMovedBack();
            assertThat(successor.state().phase().isLeader()).isTrue();
        }
    }
}

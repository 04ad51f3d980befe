package dev.outboxcdc.relay.operations;

import static dev.outboxcdc.relay.RelayFixture.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayMode;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class HousekeepingTest extends OutboxUnderTest {

    @Test
    void purgeDeletesNothingBeforeARelayHasRun() {
        database.execute(
                "INSERT INTO outbox.events (source, aggregate_type, aggregate_id, type, time) VALUES ('/orders', 'order', '1', 't', '2001-01-01')");

        assertThat(operations.purge(WHY, Progress.NONE).message()).contains("no relay has run");

        assertThat(rows()).isEqualTo(1);
    }

    @Test
    void purgeAfterALongStopKeepsWhatIsUndeliveredOrParked() {
        createSmallTopic();
        outbox.write(10);
        List<UUID> kept = new ArrayList<>(List.of(writeOversized("stuck"), write("stuck")));
        relayOnce();
        kept.add(write("late"));
        assertThat(operations.purge(WHY, Progress.NONE).events()).isZero();
        ageCheckpoints("30 days");

        assertThat(operations.purge(WHY, Progress.NONE).events()).isEqualTo(10);

        assertThat(database.list(UUID.class, "SELECT id FROM outbox.events ORDER BY position"))
                .isEqualTo(kept);
        assertThat(operations.audit(1))
                .extracting(AuditEntry::subject, AuditEntry::events)
                .containsExactly(tuple("delivered events older than 7 days", 10L));
    }

    @Test
    void purgeAndStatusGoByTheLeadersSettingsWhereTheOperatorHasNone() {
        outbox.write(10);
        Relay relay = outbox.lead(
                outbox.config(RelayMode.WAL).retention(Duration.ofDays(90)).walBudgetBytes(1L << 40));
        outbox.awaitCheckpoint();
        relay.close();
        ageCheckpoints("30 days");

        assertThat(operations.purge(WHY, Progress.NONE).message()).contains("Purged 0", "90 days");
        assertThat(operations.status().walBudgetBytes()).isEqualTo(1L << 40);
    }

    @Test
    void purgeDuringAReplayTakesNothingFromIt() {
        outbox.write(2_500);
        relayOnce();
        ageCheckpoints("30 days");
        List<Long> purged = new ArrayList<>();

        ReplayResult result = operations.replay(
                ReplayRequest.since("60d", ZoneOffset.UTC),
                WHY,
                (step, done, total) ->
                        purged.add(operations.purge(WHY, Progress.NONE).events()));

        assertThat(result.events()).isEqualTo(2_500);
        assertThat(purged).hasSizeGreaterThan(2).containsOnly(0L);
        database.execute("UPDATE outbox.checkpoints SET pinned_until = pinned_until - interval '1 h'");
        assertThat(operations.purge(WHY, Progress.NONE).events()).isEqualTo(2_500);
    }

    @Test
    void replayThatOutlastsItsPinFailsInsteadOfSendingLess() {
        outbox.write(500);
        relayOnce();
        ageCheckpoints("30 days");
        Progress stalled = (step, done, total) -> {
            database.execute("UPDATE outbox.checkpoints SET pinned_until = NULL");
            operations.purge(WHY, Progress.NONE);
        };

        assertThatThrownBy(() -> operations.replay(ReplayRequest.since("60d", ZoneOffset.UTC), WHY, stalled))
                .hasMessageContaining("purged meanwhile");
    }

    @Test
    void leaderPurgesByItselfAndVersionsGoOn() {
        outbox.lead(outbox.config(RelayMode.WAL).retention(Duration.ofSeconds(1)));
        write("a");

        await().until(() -> rows() == 0);
        write("a");

        await().untilAsserted(() -> assertThat(topics.records("order"))
                .extracting(record -> header(record, "ce_aggregateversion"))
                .containsExactly("1", "2"));
    }

    @Test
    void slotIsDroppedOnlyOnceTheRelayHasStoppedAndNoEventIsLost() {
        Relay relay = outbox.lead(RelayMode.WAL);
        write("a");
        assertThatThrownBy(() -> operations.dropSlot(WHY))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("would only make a new one");
        relay.close();
        write("a");
        List<StoredOffset> checkpoints = operations.checkpoints(100);

        assertThat(operations.dropSlot(WHY).message()).startsWith("Dropped the slot");

        assertThat(operations.status().slot()).isNull();
        assertThat(operations.checkpoints(100)).isEqualTo(checkpoints);
        assertThat(operations.dropSlot(WHY).message()).startsWith("There is no slot");
        outbox.lead(RelayMode.WAL);
        assertThat(outbox.check().await().events()).isEqualTo(2);
        assertThat(operations.audit(10))
                .extracting(AuditEntry::action)
                .containsExactly("refill", "slot drop", "refill");
    }
}

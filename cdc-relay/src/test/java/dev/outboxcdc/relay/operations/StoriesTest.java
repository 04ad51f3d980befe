package dev.outboxcdc.relay.operations;

import static dev.outboxcdc.relay.operations.StoredEvent.State.DISCARDED;
import static dev.outboxcdc.relay.operations.StoredEvent.State.PARKED;
import static dev.outboxcdc.relay.operations.StoredEvent.State.PUBLISHED;
import static dev.outboxcdc.relay.operations.StoredEvent.State.UNSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayMode;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class StoriesTest extends OutboxUnderTest {

    @Test
    void tellsWhatBecameOfEachEventAndWhoIntervened() {
        createSmallTopic();
        UUID published = write("42");
        UUID discarded = writeOversized("42");
        write("other");
        Relay relay = outbox.lead(oneAttempt(RelayMode.POLL));
        awaitParked(1);
        operations.discard(ParkedSelection.all(), WHY);
        awaitParked(0);
        UUID parked = writeOversized("42");
        outbox.awaitCheckpoint();
        relay.close();
        UUID unsent = write("42");
        operations.replay(ReplayRequest.event(published), WHY, Progress.NONE);

        AggregateStory story =
                operations.aggregate(AggregateName.of("order", "42"), 10).get(0);

        assertThat(story.version()).isEqualTo(4);
        assertThat(story.events())
                .extracting(StoredEvent::id, StoredEvent::version, StoredEvent::state)
                .containsExactly(
                        tuple(published, 1L, PUBLISHED),
                        tuple(discarded, 2L, DISCARDED),
                        tuple(parked, 3L, PARKED),
                        tuple(unsent, 4L, UNSENT));
        assertThat(story.interventions()).extracting(AuditEntry::action).containsExactly("replay", "discard");
        assertThat(operations
                        .aggregate(AggregateName.of("order", "42"), 1)
                        .get(0)
                        .events())
                .extracting(StoredEvent::id)
                .containsExactly(unsent);
        assertThat(operations.event(discarded).orElseThrow().interventions())
                .extracting(AuditEntry::action)
                .containsExactly("discard");
        assertThat(operations.event(parked).orElseThrow().event().parked().cause())
                .isEqualTo(ParkedEvent.Cause.TOO_LARGE);
        StoredEvent event = operations.event(published).orElseThrow().event();
        assertThat(event)
                .extracting(StoredEvent::topic, StoredEvent::payloadBytes)
                .containsExactly(topics.name("order"), 10);
        assertThat(operations.checkpoints(1_000)).contains(event.checkpoint());
    }

    @Test
    void keepsTenantsApartAndKnowsNothingOfStrangers() {
        write("42");
        database.execute(
                "INSERT INTO outbox.events (source, tenant, aggregate_type, aggregate_id, type) SELECT '/orders', 'acme', 'order', '42', 't' FROM generate_series(1, 2)");

        assertThat(operations.aggregate(AggregateName.of("order", "42"), 10))
                .extracting(
                        story -> story.aggregate().tenant(),
                        story -> story.events().size())
                .containsExactly(tuple("", 1), tuple("acme", 2));
        assertThat(operations.aggregate(AggregateName.of("order", "43"), 10)).isEmpty();
        assertThat(operations.event(UUID.randomUUID())).isEmpty();
    }
}

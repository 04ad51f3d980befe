package dev.outboxcdc.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.VersionConflictException;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RecordingOutboxTest {
    private static final OutboxEvent CREATED =
            OutboxEvent.ofType("order.created.v1").about("order", 42);

    private final RecordingOutbox outbox = new RecordingOutbox();

    @Test
    void recordsEventsAndNumbersEachAggregate() throws SQLException {
        List<OutboxEvent> events =
                List.of(CREATED, CREATED.about("order", 43), CREATED.tenant("acme"), CREATED.expectedVersion(1));

        assertThat(outbox.append(null, events))
                .extracting(AppendedEvent::version)
                .containsExactly(1L, 1L, 1L, 2L);
        assertThat(outbox.events()).isEqualTo(events);
    }

    @Test
    void aRefusedCallRecordsNothing() throws SQLException {
        OutboxEvent withId = CREATED.id(UUID.randomUUID());
        assertThat(outbox.append(null, withId).id()).isEqualTo(withId.id());

        assertThatThrownBy(() -> outbox.append(null, List.of(CREATED, CREATED.expectedVersion(1))))
                .isInstanceOf(VersionConflictException.class);
        assertThatThrownBy(() -> outbox.append(null, List.of(CREATED, withId))).hasMessageContaining("already holds");
        assertThatThrownBy(() -> outbox.append(null, OutboxEvent.ofType("lost")))
                .hasMessageContaining("about()");

        assertThat(outbox.events()).containsExactly(withId);
        assertThat(outbox.append(null, CREATED).version()).isEqualTo(2);
    }
}

package dev.outboxcdc.spring;

import static dev.outboxcdc.spring.Applications.credited;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.VersionConflictException;
import dev.outboxcdc.testkit.RecordingOutbox;
import org.junit.jupiter.api.Test;
import org.springframework.dao.OptimisticLockingFailureException;

class OutboxTemplateTest {

    @Test
    void templateForTestingRecordsAndFailsAsTheRealOneDoes() {
        RecordingOutbox recording = new RecordingOutbox();
        OutboxTemplate outbox = OutboxTemplate.forTesting(recording);

        assertThat(outbox.append(credited()).version()).isEqualTo(1);
        assertThatThrownBy(() -> outbox.append(credited().expectedVersion(0)))
                .isInstanceOf(OptimisticLockingFailureException.class)
                .hasCauseInstanceOf(VersionConflictException.class);

        assertThat(recording.events()).extracting(OutboxEvent::type).containsExactly("credited");
    }
}

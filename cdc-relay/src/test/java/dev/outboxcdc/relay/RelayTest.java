package dev.outboxcdc.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OutboxExtension.class)
class RelayTest {

    @ParameterizedTest
    @EnumSource
    void deliversWhatWasWrittenBeforeAndAfterItsFirstStart(RelayMode mode, TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            outbox.write(5_000);
            outbox.lead(mode);
            outbox.write(5_000);

            outbox.awaitCheckpoint();
            assertThat(outbox.check().await().events()).isEqualTo(10_000);
        }
    }
}

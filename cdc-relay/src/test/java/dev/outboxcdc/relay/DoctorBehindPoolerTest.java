package dev.outboxcdc.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.operations.Finding;
import dev.outboxcdc.relay.operations.Operations;
import dev.outboxcdc.testkit.LocalPgBouncer;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("long")
@ExtendWith(OutboxExtension.class)
class DoctorBehindPoolerTest {

    /** PgBouncer passes the stream through from 1.23 on, and is then no problem. */
    @Test
    void followingItsRemedyLeavesNoProblem(TestDatabase database, TestTopics topics) throws Exception {
        try (LocalPgBouncer pooler = LocalPgBouncer.start(database.migrate(), 3)) {
            RelayConfig.Builder config = RelayFixture.config(database, topics)
                    .databaseUrl(pooler.database().jdbcUrl());

            assertThat(remedies(config))
                    .allMatch(remedy -> remedy.startsWith("Set outbox.database.replication-url to the server's"));
            assertThat(remedies(config.replicationUrl(database.jdbcUrl()))).isEmpty();
        }
    }

    private static List<String> remedies(RelayConfig.Builder config) {
        try (Operations operations = Operations.open(config.build())) {
            return operations.doctor().stream()
                    .filter(finding -> finding.severity() == Finding.Severity.PROBLEM)
                    .map(Finding::remedy)
                    .toList();
        }
    }
}

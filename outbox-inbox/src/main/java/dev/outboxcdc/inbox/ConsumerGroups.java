package dev.outboxcdc.inbox;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DeleteConsumerGroupsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;

/** Forgets a consumer group's offsets. Kafka itself refuses that, atomically, while the group has a member. */
final class ConsumerGroups {
    private static final int TIMEOUT_MILLIS = 15_000;

    private ConsumerGroups() {}

    static void delete(String group, Map<String, ?> kafkaSettings) {
        try {
            Admin admin = Admin.create(new HashMap<>(kafkaSettings));
            try {
                admin.deleteConsumerGroups(List.of(group), new DeleteConsumerGroupsOptions().timeoutMs(TIMEOUT_MILLIS))
                        .all()
                        .get();
            } finally {
                admin.close(Duration.ZERO);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InboxException("Interrupted while deleting Kafka group " + group, e);
        } catch (ExecutionException | KafkaException e) {
            if (e.getCause() instanceof GroupNotEmptyException) {
                throw new InboxException(
                        "Kafka group " + group + " still has members. Stop every instance of the consumer first; one"
                                + " that was killed leaves the group after its session timeout",
                        e);
            }
            if (!(e.getCause() instanceof GroupIdNotFoundException)) {
                throw new InboxException("Could not delete Kafka group " + group + ": " + Failures.summarize(e), e);
            }
        }
    }
}

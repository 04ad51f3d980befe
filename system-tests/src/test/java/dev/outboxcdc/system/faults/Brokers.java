package dev.outboxcdc.system.faults;

import static java.util.stream.Collectors.toMap;

import dev.outboxcdc.testkit.LocalBroker;
import dev.outboxcdc.testkit.LocalKafka;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** What a run asks Kafka, to aim its faults and to see progress. */
record Brokers(LocalKafka cluster) {

    LocalBroker leaderOfPartition(int choice) throws ExecutionException, InterruptedException {
        List<TopicPartitionInfo> partitions = partitions(Workload.ORDER_TOPIC);
        return cluster.broker(
                partitions.get(choice % partitions.size()).leader().id());
    }

    boolean areInSync() throws ExecutionException, InterruptedException {
        return partitions(Workload.ORDER_TOPIC).stream()
                .allMatch(partition -> partition.leader() != null
                        && partition.isr().size() == partition.replicas().size());
    }

    long records(String topic) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = partitions(topic).stream()
                .collect(toMap(info -> new TopicPartition(topic, info.partition()), info -> OffsetSpec.latest()));
        return cluster.admin().listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    /** The records, repeats included, that the consumers have yet to get past. */
    long consumerLag() throws ExecutionException, InterruptedException {
        long lag = 0;
        for (String topic : Workload.TOPICS) {
            lag += records(topic);
        }
        Map<TopicPartition, OffsetAndMetadata> committed = cluster.admin()
                .listConsumerGroupOffsets(ConsumerMain.NAME)
                .partitionsToOffsetAndMetadata()
                .get();
        return lag
                - committed.values().stream()
                        .mapToLong(OffsetAndMetadata::offset)
                        .sum();
    }

    private List<TopicPartitionInfo> partitions(String topic) throws ExecutionException, InterruptedException {
        return cluster.admin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions();
    }
}

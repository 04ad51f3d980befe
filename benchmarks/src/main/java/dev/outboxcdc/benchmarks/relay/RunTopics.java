package dev.outboxcdc.benchmarks.relay;

import dev.outboxcdc.testkit.TestTopics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Makes and reads a run's topics. */
final class RunTopics {

    private RunTopics() {}

    static void create(TestTopics topics, Load load) {
        List<NewTopic> all = IntStream.range(0, load.topics())
                .mapToObj(n -> new NewTopic(topics.name("order" + n), load.partitions(), (short) 1))
                .toList();
        topics.kafka()
                .admin()
                .createTopics(all)
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** The number of records on the topics. */
    static long count(TestTopics topics, Load load) {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        partitions(topics, load).forEach(partition -> ends.put(partition, OffsetSpec.latest()));
        return topics
                .kafka()
                .admin()
                .listOffsets(ends)
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .values()
                .stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    static KafkaConsumer<byte[], byte[]> reader(TestTopics topics, Load load) {
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", topics.bootstrapServers(), "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(partitions(topics, load));
        return consumer;
    }

    private static List<TopicPartition> partitions(TestTopics topics, Load load) {
        return IntStream.range(0, load.topics() * load.partitions())
                .mapToObj(n -> new TopicPartition(topics.name("order" + n / load.partitions()), n % load.partitions()))
                .toList();
    }
}

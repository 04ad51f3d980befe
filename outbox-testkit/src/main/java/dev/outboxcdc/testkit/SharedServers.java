package dev.outboxcdc.testkit;

/** The servers that a JVM's tests share. Each starts when it is first needed. */
final class SharedServers {
    static final Lazy<TestPostgres> POSTGRES = new Lazy<>(() -> Setting.useContainers()
            ? PostgresInContainer.start()
            : LocalPostgres.builder().start());
    static final Lazy<TestKafka> KAFKA = new Lazy<>(() -> Setting.useContainers()
            ? KafkaInContainer.start()
            : LocalKafka.builder().start());

    private SharedServers() {}
}

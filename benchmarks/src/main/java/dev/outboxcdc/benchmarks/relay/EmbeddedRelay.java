package dev.outboxcdc.benchmarks.relay;

import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;

/** A service that does nothing but embed the relay. */
public final class EmbeddedRelay {

    private EmbeddedRelay() {}

    /** Takes the database's URL, user and password, the brokers, and the topic template. */
    public static void main(String[] arguments) {
        Relay relay = Relay.create(RelayConfig.builder()
                .databaseUrl(arguments[0])
                .credentials(arguments[1], arguments[2])
                .bootstrapServers(arguments[3])
                .topicTemplate(arguments[4])
                .build());
        Runtime.getRuntime().addShutdownHook(new Thread(relay::close));
        relay.start();
    }
}

package dev.outboxcdc.cli;

import dev.outboxcdc.cli.http.HttpServer;
import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayState;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "relay", description = "Publish the outbox to Kafka until stopped.")
@SuppressWarnings("NullAway.Init")
final class RelayCommand implements Callable<Integer> {

    @ParentCommand
    private OutboxCommand outbox;

    @Override
    public Integer call() throws IOException, InterruptedException {
        RelayConfig config = outbox.configuration().withKafka();
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try (StopSignal stop = new StopSignal();
                HttpServer http = HttpServer.bind(config);
                Relay relay = Relay.create(config, registry)) {
            relay.start();
            http.serve(relay, registry);
            while (!stop.await(Duration.ofSeconds(1))) {
                if (relay.state().phase() == RelayState.Phase.CLOSED) {
                    throw Failure.problem(relay.state().detail());
                }
            }
        }
        return 0;
    }
}

package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import dev.outboxcdc.cli.output.Json;
import dev.outboxcdc.relay.Relay;
import dev.outboxcdc.relay.RelayConfig;
import dev.outboxcdc.relay.RelayException;
import dev.outboxcdc.relay.operations.AggregateName;
import dev.outboxcdc.relay.operations.AggregateStory;
import dev.outboxcdc.relay.operations.EventStory;
import dev.outboxcdc.relay.operations.Intervention;
import dev.outboxcdc.relay.operations.Operations;
import dev.outboxcdc.relay.operations.Outcome;
import dev.outboxcdc.relay.operations.ParkedEvent;
import dev.outboxcdc.relay.operations.ParkedSelection;
import dev.outboxcdc.relay.operations.Progress;
import dev.outboxcdc.relay.operations.RefusedException;
import dev.outboxcdc.relay.operations.ReplayRequest;
import dev.outboxcdc.relay.operations.ReplayResult;
import dev.outboxcdc.relay.operations.Status;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;

/** Presents {@link Operations} as JSON, in the form that the command's {@code --json} has. */
final class Api implements AutoCloseable {

    /** Each call takes a database connection and a thread, and must leave enough of both to the relay and its probes. */
    static final int MAX_CALLS_AT_ONCE = 8;

    private final Operations operations;
    private final Relay relay;
    private final MeterRegistry registry;
    private final Semaphore calls = new Semaphore(MAX_CALLS_AT_ONCE);

    Api(RelayConfig config, Relay relay, MeterRegistry registry) {
        this.operations = Operations.open(config);
        this.relay = relay;
        this.registry = registry;
    }

    Response answer(Request request) throws IOException {
        if (!calls.tryAcquire()) {
            throw new HttpError(HTTP_UNAVAILABLE, MAX_CALLS_AT_ONCE + " calls are still running. Try again shortly");
        }
        try {
            return Response.ok("application/json", Json.write(call(request)));
        } catch (RefusedException e) {
            throw Parameters.refusal(String.valueOf(e.getMessage()));
        } catch (RelayException e) {
            throw new HttpError(HTTP_UNAVAILABLE, String.valueOf(e.getMessage()));
        } finally {
            calls.release();
        }
    }

    @Override
    public void close() {
        operations.close();
    }

    private Object call(Request request) throws IOException {
        return switch (request.path()) {
            case "/api/status" -> status(request);
            case "/api/activity" -> activity(request);
            case "/api/event" -> event(request);
            case "/api/aggregate" -> aggregate(request);
            case "/api/parked" -> parked(request);
            case "/api/parked/retry" -> intervene(request, operations::retry);
            case "/api/parked/discard" -> intervene(request, operations::discard);
            case "/api/checkpoints" -> operations.checkpoints(limit(request));
            case "/api/replay/dry-run" -> dryRun(request);
            case "/api/audit" -> operations.audit(limit(request));
            default -> throw new HttpError(HTTP_NOT_FOUND, "There is no such call");
        };
    }

    private Status status(Request request) {
        request.requireGet();
        return operations.status();
    }

    private Activity activity(Request request) {
        request.requireGet();
        return Activity.of(relay, registry);
    }

    private EventStory event(Request request) {
        return operations
                .event(Parameters.ofQuery(request, "id").eventId())
                .orElseThrow(() -> new HttpError(HTTP_NOT_FOUND, "No event has this id, or it has been purged"));
    }

    private List<AggregateStory> aggregate(Request request) {
        Parameters query = Parameters.ofQuery(request, "type", "id", "source", "tenant", "limit");
        AggregateName name = new AggregateName(
                query.text("type"),
                query.text("id"),
                query.optional("source").orElse(null),
                query.optional("tenant").orElse(null));
        return operations.aggregate(name, query.limit());
    }

    private List<ParkedEvent> parked(Request request) {
        Parameters query = Parameters.ofQuery(request, "topic", "after", "limit");
        ParkedSelection selection =
                query.optional("topic").map(ParkedSelection::topic).orElseGet(ParkedSelection::all);
        return operations.parked(selection, query.number("after", 0), query.limit());
    }

    private static Outcome intervene(Request request, BiFunction<ParkedSelection, Intervention, Outcome> operation)
            throws IOException {
        Parameters body = Parameters.ofBody(request, "id", "topic", "reason");
        ParkedSelection selection = body.oneOf("id", "topic").equals("id")
                ? ParkedSelection.event(body.eventId())
                : ParkedSelection.topic(body.text("topic"));
        String actor = "console@" + request.remoteAddress().getHostAddress();
        return operation.apply(selection, new Intervention(actor, body.text("reason")));
    }

    private ReplayResult dryRun(Request request) {
        Parameters query = Parameters.ofQuery(request, "fromLsn", "since", "type");
        ReplayRequest replay = query.oneOf("fromLsn", "since").equals("fromLsn")
                ? ReplayRequest.fromLsn(query.text("fromLsn"))
                : ReplayRequest.since(query.text("since"), ZoneId.systemDefault());
        return operations.dryRun(query.optional("type").map(replay::ofType).orElse(replay), Progress.NONE);
    }

    private static int limit(Request request) {
        return Parameters.ofQuery(request, "limit").limit();
    }
}

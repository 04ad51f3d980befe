package dev.outboxcdc.inbox;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One database transaction: it locks, runs the handlers whose turn it is, and records what became of each event. */
final class Batch {
    /** The transaction was rolled back because of what a handler did, or may have done. */
    static final class HandlerFailure extends Exception {
        private static final long serialVersionUID = 1L;

        /** The delivery whose handler threw, or -1 when the failure showed only afterwards. */
        final int index;

        final Throwable reason;

        HandlerFailure(int index, Throwable reason) {
            super(null, null, false, false);
            this.index = index;
            this.reason = reason;
        }
    }

    /** The consumer was reset after these deliveries were read, so they no longer fit its state. */
    static final class ConsumerReset extends Exception {
        private static final long serialVersionUID = 1L;
    }

    /** Slow handlers end a batch early, so that its locks and its effects are not held back for long. */
    private static final Duration TIME_BUDGET = Duration.ofSeconds(1);

    private static final Duration JOINING_TIME = Duration.ofSeconds(5);

    private final Engine engine;
    private final Origin origin;
    private final List<Delivery> deliveries;
    private final @Nullable Throwable knownFailure;

    private final Map<UUID, Lane> lanes = new HashMap<>();
    private final Map<UUID, Ledger.Move> moves = new HashMap<>();
    private final Set<EventId> seen = new HashSet<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private Watchdog.@Nullable Watch watch;
    private int position;
    private boolean inHandler;
    private boolean calledHandler;
    private boolean handlersAnswerable;
    private boolean wasReset;
    private boolean released;

    /** With a {@code knownFailure}, the batch has one delivery, and records that failure in place of calling it. */
    Batch(Engine engine, Origin origin, List<Delivery> deliveries, @Nullable Throwable knownFailure) {
        this.engine = engine;
        this.origin = origin;
        this.deliveries = deliveries;
        this.knownFailure = knownFailure;
    }

    /**
     * Returns how many of the deliveries are dealt with for good: at least one.
     *
     * @throws InboxException when the database is at fault
     */
    int commit() throws HandlerFailure, ConsumerReset {
        try {
            engine.transactions.run(this::work);
        } catch (Throwable failure) {
            if (wasReset) {
                throw new ConsumerReset();
            }
            if (Failures.isDeadlock(failure)) {
                engine.noteDeadlock();
            }
            if (handlersAnswerable) {
                throw new HandlerFailure(inHandler ? position : -1, explain(failure));
            }
            throw engine.database.explain(failure);
        } finally {
            if (watch != null) {
                watch.close();
            }
        }
        engine.problems.noteDatabaseAnswer();
        engine.metrics.committed(outcomes);
        if (released) {
            engine.noteRelease();
        }
        return position;
    }

    /** Valid after {@link #commit()}. */
    List<Outcome> outcomes() {
        return outcomes;
    }

    private void work(Connection connection) throws Exception {
        if (watch != null || connection.getAutoCommit()) {
            handlersAnswerable = false;
            throw new InboxException("InboxTransactions.run must call its work once, with auto-commit off");
        }
        Watchdog.Watch timer = engine.watchdog.watch(connection);
        watch = timer;
        Ledger.Opening opening = engine.ledger.open(connection, origin, deliveries, engine.isSerial());
        wasReset = opening.wasReset();
        if (wasReset) {
            throw new ConsumerReset();
        }
        var guarded = new HandlerConnection(connection);
        long deadline = System.nanoTime() + TIME_BUDGET.toNanos();
        do {
            timer.restart();
            Delivery delivery = deliveries.get(position);
            take(delivery, opening.known().get(position), startOf(delivery, opening.join()), guarded);
            position++;
        } while (position < deliveries.size() && System.nanoTime() - deadline < 0 && !engine.isStopping());
        engine.ledger.checkIntact(connection);

        timer.restart();
        handlersAnswerable = false;
        released = engine.ledger.close(connection, outcomes, moves.values(), lanesWithHeldEvents());
        // Deferred constraints, and a framework's own checks, fail in the commit.
        handlersAnswerable = calledHandler;
    }

    /** The backlog of a single topic starts at once, or all of it would have to pass through the held events. */
    private Lane.Start startOf(Delivery delivery, Ledger.@Nullable Join join) {
        if (join == null || !join.late()) {
            return Lane.Start.AT_VERSION_ONE;
        }
        boolean backlog = delivery.record().timestamp() < join.atMillis();
        return backlog && engine.settings.topics().size() == 1 ? Lane.Start.HERE : Lane.Start.AFTER_A_WHILE;
    }

    private void take(Delivery delivery, Ledger.Known known, Lane.Start start, HandlerConnection connection)
            throws Exception {
        Lane lane = lanes.computeIfAbsent(delivery.lane(), id -> new Lane(known.position(), known.head()));
        Delivery.Stored stored = delivery.stored();
        if (stored != null && (stored.entry() != known.heldEntry() || stored.revision() != known.heldRevision())) {
            // Another instance or an operator has dealt with it since it was read.
            lane.blocked();
            return;
        }
        if (known.processed() || (stored == null && known.heldEntry() != 0) || !seen.add(delivery.id())) {
            outcomes.add(Outcome.duplicate(delivery));
            return;
        }
        Lane.Position before = lane.position();
        Lane.Turn turn = lane.turnOf(delivery, start);
        Outcome outcome = switch (turn) {
            case NOW -> handle(delivery, connection);
            case WAIT -> Outcome.of(delivery, EventState.WAITING);
            case JOIN -> new Outcome(delivery, EventState.JOINING, null, 0, JOINING_TIME);
            case BEFORE_START -> Outcome.of(delivery, EventState.SKIPPED);
            case CONFLICT ->
                Outcome.refused(
                        delivery,
                        EventState.CONFLICT,
                        "Version %d is taken or passed (the aggregate is at %d), but this id is not known"
                                .formatted(delivery.version(), lane.position().version()));
        };
        outcomes.add(outcome);
        if (turn == Lane.Turn.NOW && outcome.isDone()) {
            lane.passed(delivery);
        } else if (outcome.isHeld() && turn != Lane.Turn.CONFLICT) {
            lane.held(delivery);
        }
        if (!lane.position().equals(before)) {
            moves.put(delivery.lane(), new Ledger.Move(delivery.aggregate(), lane.position()));
        }
    }

    private Outcome handle(Delivery delivery, HandlerConnection connection) throws Exception {
        Envelope envelope = delivery.envelope();
        if (envelope.defect() != null) {
            return Outcome.refused(delivery, EventState.PARKED, envelope.defect());
        }
        if (knownFailure != null) {
            return failed(delivery, knownFailure);
        }
        Optional<Handlers.Call> call;
        try {
            call = engine.handlers.callFor(envelope);
        } catch (Throwable unreadable) {
            return Outcome.refused(delivery, EventState.PARKED, "Unreadable payload: " + Failures.describe(unreadable));
        }
        if (call.isEmpty()) {
            return Outcome.of(
                    delivery, envelope.type().equals(Envelope.DISCARDED) ? EventState.SKIPPED : EventState.IGNORED);
        }
        calledHandler = true;
        handlersAnswerable = true;
        inHandler = true;
        engine.tracing.run(
                delivery,
                view -> {
                    call.get().run(view);
                    connection.rethrowRefusal();
                    engine.transactions.flush();
                },
                connection.view());
        inHandler = false;
        return Outcome.of(delivery, EventState.APPLIED);
    }

    private Outcome failed(Delivery delivery, Throwable failure) {
        Delivery.Stored stored = delivery.stored();
        int attempts = stored == null ? 1 : stored.attempts() + 1;
        RetryPolicy retry = engine.settings.retry();
        String error = Failures.describe(failure);
        if (Failures.isPermanent(failure)
                || retry.isExhausted(attempts, stored == null ? Duration.ZERO : stored.failingFor())) {
            return new Outcome(delivery, EventState.PARKED, error, attempts, null);
        }
        return new Outcome(
                delivery,
                EventState.RETRYING,
                error,
                attempts,
                retry.delayAfter(attempts, ThreadLocalRandom.current()));
    }

    private Throwable explain(Throwable failure) {
        if (watch != null && watch.isOverdue()) {
            return new TimeoutException("The handler took longer than " + engine.settings.handlerTimeout())
                    .initCause(failure);
        }
        if (!inHandler && Failures.hasSqlState(failure, "25P02", "34000")) {
            return new SQLException(
                    "The handler returned normally, but had swallowed an SQL error or ended the transaction", failure);
        }
        return failure;
    }

    private Map<UUID, Long> lanesWithHeldEvents() {
        Map<UUID, Long> versions = new HashMap<>();
        lanes.forEach((id, lane) -> {
            if (lane.hasHeldEvents()) {
                versions.put(id, lane.position().version());
            }
        });
        return versions;
    }
}

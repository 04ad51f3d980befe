package dev.outboxcdc.system.faults;

import static dev.outboxcdc.system.faults.Fault.Target.BROKER;
import static dev.outboxcdc.system.faults.Fault.Target.CONSUMER;
import static dev.outboxcdc.system.faults.Fault.Target.CONSUMER_POSTGRES;
import static dev.outboxcdc.system.faults.Fault.Target.DATABASE_LINK;
import static dev.outboxcdc.system.faults.Fault.Target.EVENTS;
import static dev.outboxcdc.system.faults.Fault.Target.POSTGRES;
import static dev.outboxcdc.system.faults.Fault.Target.RELAY;
import static dev.outboxcdc.system.faults.Fault.Target.SLOT;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** All that a run can do to a deployment. {@link Strike} says how. */
enum Fault {
    KILL_RELAY(RELAY),
    STOP_RELAY(RELAY),
    FREEZE_RELAY(RELAY),
    /** Needs an undisturbed leader: one that has lost its stream stores no checkpoint, right or wrong. */
    KILL_RELAY_IN_OUTAGE(RELAY, BROKER, POSTGRES, DATABASE_LINK, SLOT),
    SWITCH_MODE(RELAY, SLOT),

    RESTART_POSTGRES(POSTGRES),
    CRASH_POSTGRES(POSTGRES),
    CUT_DATABASE_LINK(DATABASE_LINK),
    BLACK_HOLE_DATABASE_LINK(DATABASE_LINK),
    DROP_SLOT(SLOT),
    ADVANCE_SLOT(SLOT),

    RESTART_BROKER(BROKER),
    KILL_BROKER(BROKER),
    FREEZE_BROKER(BROKER),
    CUT_BROKER_LINK(BROKER),
    BLACK_HOLE_BROKER_LINK(BROKER),
    LOSE_ACKNOWLEDGEMENTS(BROKER),

    OVERSIZED_EVENT(EVENTS),
    HOPELESS_EVENT(EVENTS),
    REPLAY(EVENTS),

    KILL_CONSUMER(CONSUMER),
    FREEZE_CONSUMER(CONSUMER),
    REBALANCE_CONSUMERS(CONSUMER),
    CRASH_CONSUMER_POSTGRES(CONSUMER_POSTGRES),

    RAISE_LIMIT,
    DISCARD;

    /** Faults with different targets can strike together. */
    enum Target {
        RELAY,
        POSTGRES,
        DATABASE_LINK,
        SLOT,
        BROKER,
        EVENTS,
        CONSUMER,
        CONSUMER_POSTGRES
    }

    final Set<Target> targets;

    Fault(Target... targets) {
        this.targets = Set.of(targets);
    }

    /** A remedy ends an earlier fault, and does not count as one. */
    boolean isRemedy() {
        return targets.isEmpty();
    }

    /** What ends this fault some rounds later, if it does not end within its own. */
    Optional<Fault> remedy() {
        return switch (this) {
            case OVERSIZED_EVENT -> Optional.of(RAISE_LIMIT);
            case HOPELESS_EVENT -> Optional.of(DISCARD);
            default -> Optional.empty();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

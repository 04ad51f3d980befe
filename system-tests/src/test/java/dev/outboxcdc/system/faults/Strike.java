package dev.outboxcdc.system.faults;

import dev.outboxcdc.testkit.LocalBroker;
import dev.outboxcdc.testkit.TcpProxy;
import java.util.Optional;

/**
 * Carries out one round's faults, on processes that are at work.
 *
 * @param firstLeader the relay that led when the round began
 * @param broker the leader of a partition
 * @param consumer present if the round has a fault for one
 */
record Strike(Deployment deployment, Relays.Instance firstLeader, LocalBroker broker, Optional<Child> consumer) {

    /** Long enough for a heartbeat and the checkpoint after it. */
    private static final long TWO_CHECKPOINTS_MILLIS = 2_500;

    private interface Action {
        void run() throws Exception;
    }

    /** Returns when the fault is over, which is before the deployment has recovered from it. */
    void carryOut(Schedule.Step step) throws Exception {
        Thread.sleep(step.delayMillis());
        action(step).run();
    }

    private Action action(Schedule.Step step) {
        Relays.Instance leader = leader();
        Child relay = leader.process();
        TcpProxy databaseLink = leader.databaseLink();
        TcpProxy brokerLink = broker.proxy();
        Operator operator = deployment.operator;
        long brief = step.lengthMillis() / 4;
        long length = step.lengthMillis();
        return switch (step.fault()) {
            case KILL_RELAY -> spell(relay::kill, brief, relay::start);
            case STOP_RELAY -> spell(relay::stop, brief, relay::start);
            case FREEZE_RELAY -> spell(relay::freeze, length, relay::thaw);
            // The events that the relay holds unacknowledged die with it.
            case KILL_RELAY_IN_OUTAGE ->
                spell(brokerLink::dropAll, TWO_CHECKPOINTS_MILLIS, () -> {
                    Child victim = leader().process();
                    victim.kill();
                    brokerLink.heal();
                    victim.start();
                });
            case SWITCH_MODE -> deployment.relays::switchMode;

            case RESTART_POSTGRES -> spell(deployment.postgres::stop, brief, deployment.postgres::start);
            case CRASH_POSTGRES -> spell(deployment.postgres::crash, brief, deployment.postgres::start);
            case CUT_DATABASE_LINK -> databaseLink::cut;
            case BLACK_HOLE_DATABASE_LINK -> spell(databaseLink::dropAll, length, databaseLink::heal);
            case DROP_SLOT -> operator::dropSlot;
            case ADVANCE_SLOT -> operator::advanceSlot;

            case RESTART_BROKER -> spell(broker::stop, 0, broker::start);
            case KILL_BROKER -> spell(broker::kill, brief, broker::start);
            case FREEZE_BROKER -> spell(broker::freeze, length, broker::thaw);
            case CUT_BROKER_LINK -> brokerLink::cut;
            case BLACK_HOLE_BROKER_LINK -> spell(brokerLink::dropAll, length, brokerLink::heal);
            case LOSE_ACKNOWLEDGEMENTS -> spell(brokerLink::dropResponses, brief, brokerLink::heal);

            case OVERSIZED_EVENT -> () -> operator.writeOversized(Workload.hotAggregate(step.choice()));
            case HOPELESS_EVENT -> () -> operator.writeHopeless(Workload.hotAggregate(step.choice()));
            case REPLAY -> () -> operator.replay(2 + step.choice() % 8);
            case RAISE_LIMIT -> operator::raiseLimit;
            case DISCARD -> operator::discard;

            case KILL_CONSUMER -> spell(consumer.orElseThrow()::kill, brief, consumer.orElseThrow()::start);
            case FREEZE_CONSUMER -> spell(consumer.orElseThrow()::freeze, length, consumer.orElseThrow()::thaw);
            case REBALANCE_CONSUMERS -> spell(consumer.orElseThrow()::stop, brief, consumer.orElseThrow()::start);
            case CRASH_CONSUMER_POSTGRES ->
                spell(deployment.consumerPostgres::crash, brief, deployment.consumerPostgres::start);
        };
    }

    /** Another fault of the round may have moved the lease, or taken the database away. */
    private Relays.Instance leader() {
        try {
            return deployment.relays.leader().orElse(firstLeader);
        } catch (IllegalStateException databaseIsDown) {
            return firstLeader;
        }
    }

    private static Action spell(Action begin, long millis, Action end) {
        return () -> {
            begin.run();
            Thread.sleep(millis);
            end.run();
        };
    }
}

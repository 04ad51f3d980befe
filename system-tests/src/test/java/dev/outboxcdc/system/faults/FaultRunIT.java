package dev.outboxcdc.system.faults;

import static dev.outboxcdc.relay.RelayMode.POLL;
import static dev.outboxcdc.relay.RelayMode.WAL;
import static dev.outboxcdc.system.faults.Fault.ADVANCE_SLOT;
import static dev.outboxcdc.system.faults.Fault.CRASH_POSTGRES;
import static dev.outboxcdc.system.faults.Fault.DROP_SLOT;
import static dev.outboxcdc.system.faults.Fault.KILL_BROKER;
import static dev.outboxcdc.system.faults.Fault.KILL_CONSUMER;
import static dev.outboxcdc.system.faults.Fault.KILL_RELAY;
import static dev.outboxcdc.system.faults.Fault.KILL_RELAY_IN_OUTAGE;
import static dev.outboxcdc.system.faults.Fault.OVERSIZED_EVENT;
import static dev.outboxcdc.system.faults.Fault.SWITCH_MODE;

import dev.outboxcdc.system.faults.Deployment.Layout;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No event is lost, invented or reordered, and each has its effect once. */
class FaultRunIT {

    @Test
    void promisesHoldThroughAFewFaults() throws Exception {
        List<Fault> kinds = List.of(KILL_RELAY_IN_OUTAGE, DROP_SLOT, OVERSIZED_EVENT, KILL_CONSUMER);
        FaultRun.run("short", new Layout(WAL, 2, 1, 2), kinds, kinds.size(), 3_000);
    }

    @Test
    @Tag("long")
    void promisesHoldInWalMode() throws Exception {
        List<Fault> kinds = allBut(SWITCH_MODE);
        FaultRun.run("wal", new Layout(WAL, 3, 1, 2), kinds, kinds.size(), 30_000);
    }

    @Test
    @Tag("long")
    void promisesHoldInPollMode() throws Exception {
        FaultRun.run("poll", new Layout(POLL, 2, 1, 2), allBut(SWITCH_MODE, DROP_SLOT, ADVANCE_SLOT), 12, 15_000);
    }

    @Test
    @Tag("long")
    void promisesHoldWhileModesAreSwitched() throws Exception {
        List<Fault> kinds = List.of(SWITCH_MODE, SWITCH_MODE, CRASH_POSTGRES, OVERSIZED_EVENT, KILL_CONSUMER);
        FaultRun.run("switching", new Layout(WAL, 2, 1, 2), kinds, kinds.size(), 10_000);
    }

    @Test
    @Tag("long")
    void promisesHoldWhilePartitionLeadersAreKilled() throws Exception {
        List<Fault> kinds = List.of(KILL_BROKER, KILL_BROKER, KILL_RELAY, OVERSIZED_EVENT);
        FaultRun.run("three-brokers", new Layout(WAL, 2, 3, 2), kinds, kinds.size(), 10_000);
    }

    private static List<Fault> allBut(Fault... excluded) {
        return Stream.of(Fault.values())
                .filter(fault -> !fault.isRemedy() && !List.of(excluded).contains(fault))
                .toList();
    }
}

package dev.outboxcdc.system.faults;

import static java.util.stream.Collectors.joining;

import dev.outboxcdc.relay.RelayMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Deals faults into rounds from a shuffled deck, so that even a short run sees many kinds. */
final class Schedule {
    private static final int MOST_FAULTS_IN_A_ROUND = 6;
    private static final int ROUNDS_UNTIL_REMEDY = 2;
    private static final int LONGEST_DELAY_MILLIS = 1_500;

    /** Some faults outlast the relay's lease, and more a consumer's session. */
    private static final int LONGEST_FAULT_MILLIS = 7_000;

    /** One fault. Its choice picks an aggregate, or the start of a replay. */
    record Step(Fault fault, int delayMillis, int lengthMillis, int choice) {
        @Override
        public String toString() {
            return fault + "@" + delayMillis + "ms";
        }
    }

    /**
     * Faults that overlap.
     *
     * @param hasty whether to strike as soon as events flow again, in the middle of the recovery
     * @param partition picks the broker, which is this partition's leader
     */
    record Round(boolean hasty, int partition, List<Step> steps) {
        boolean waitsForCatchUp() {
            return steps.stream()
                    .map(Step::fault)
                    .anyMatch(fault -> fault == Fault.KILL_RELAY_IN_OUTAGE || !(hasty || fault.isRemedy()));
        }

        boolean aimsAt(Fault.Target target) {
            return steps.stream().anyMatch(step -> step.fault().targets.contains(target));
        }

        @Override
        public String toString() {
            return (waitsForCatchUp() ? "caught up:  " : "recovering: ")
                    + steps.stream().map(Step::toString).collect(joining(" "));
        }
    }

    private final Random random;
    private final List<Fault> kinds;
    private final List<Fault> deck = new ArrayList<>();
    private final List<Round> rounds = new ArrayList<>();
    private boolean hasSlot;

    private Schedule(long seed, List<Fault> kinds, RelayMode mode) {
        this.random = new Random(seed);
        this.kinds = kinds;
        this.hasSlot = mode == RelayMode.WAL;
    }

    /** The same arguments give the same rounds. */
    static List<Round> draw(long seed, List<Fault> kinds, int faults, RelayMode mode) {
        Schedule schedule = new Schedule(seed, kinds, mode);
        int left = faults;
        for (int round = 0; left > 0; round++) {
            left -= schedule.deal(round, left);
        }
        return schedule.rounds.stream()
                .filter(round -> !round.steps().isEmpty())
                .toList();
    }

    private int deal(int round, int left) {
        if (deck.stream().noneMatch(this::isPossible)) {
            deck.addAll(kinds);
            Collections.shuffle(deck, random);
        }
        int wanted = Math.min(left, 1 + random.nextInt(MOST_FAULTS_IN_A_ROUND));
        Set<Fault.Target> taken = EnumSet.noneOf(Fault.Target.class);
        int dealt = 0;
        for (Iterator<Fault> cards = deck.iterator(); cards.hasNext() && dealt < wanted; ) {
            Fault fault = cards.next();
            if (isPossible(fault) && Collections.disjoint(taken, fault.targets)) {
                cards.remove();
                taken.addAll(fault.targets);
                add(round, fault);
                fault.remedy().ifPresent(remedy -> add(round + ROUNDS_UNTIL_REMEDY, remedy));
                hasSlot ^= fault == Fault.SWITCH_MODE;
                dealt++;
            }
        }
        return dealt;
    }

    private boolean isPossible(Fault fault) {
        return hasSlot || (fault != Fault.DROP_SLOT && fault != Fault.ADVANCE_SLOT);
    }

    private void add(int round, Fault fault) {
        while (rounds.size() <= round) {
            rounds.add(new Round(random.nextBoolean(), choice(), new ArrayList<>()));
        }
        int delay = random.nextInt(LONGEST_DELAY_MILLIS);
        rounds.get(round).steps().add(new Step(fault, delay, random.nextInt(500, LONGEST_FAULT_MILLIS), choice()));
    }

    private int choice() {
        return random.nextInt(Integer.MAX_VALUE);
    }
}

package dev.outboxcdc.relay.operations;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** A set of events' positions, at a bit for each in the stretches that it touches. */
final class Positions {

    private static final int STRETCH_BITS = 16;
    private static final int WITHIN_STRETCH = (1 << STRETCH_BITS) - 1;

    private final Map<Long, BitSet> stretches = new HashMap<>();
    private long size;

    /** Returns false if it was there already. */
    boolean add(long position) {
        BitSet stretch = stretches.computeIfAbsent(position >> STRETCH_BITS, key -> new BitSet());
        int bit = (int) position & WITHIN_STRETCH;
        if (stretch.get(bit)) {
            return false;
        }
        stretch.set(bit);
        size++;
        return true;
    }

    boolean contains(long position) {
        BitSet stretch = stretches.get(position >> STRETCH_BITS);
        return stretch != null && stretch.get((int) position & WITHIN_STRETCH);
    }

    long size() {
        return size;
    }

    /** In rising order, in parts of at most 65,536. */
    Iterator<long[]> inParts() {
        return stretches.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .map(stretch -> stretch.getValue().stream()
                        .mapToLong(bit -> (stretch.getKey() << STRETCH_BITS) | bit)
                        .toArray())
                .iterator();
    }
}

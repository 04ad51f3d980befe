package dev.outboxcdc.relay.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.internal.database.Lsn;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class PositionTest {

    private static final Position REFILLED = Position.ofTable(500, "5:5:").streamingFrom(100, "p");

    @Property(seed = "1")
    void onlyAHeartbeatMovesTheSnapshotAndTheOffsetNeverFalls(
            @ForAll @Size(max = 30) List<@IntRange(min = 1, max = 99) Integer> steps) {
        Position position = REFILLED;
        for (int step : steps) {
            long commitLsn = position.streamLsn() + step;
            String heartbeat = step % 3 == 0 ? commitLsn + ":" + commitLsn + ":" : null;

            Position next = position.afterCommit(commitLsn, heartbeat);

            assertThat(next.streamLsn()).isEqualTo(commitLsn);
            assertThat(next.lsn()).isGreaterThanOrEqualTo(position.lsn()).isGreaterThanOrEqualTo(commitLsn);
            assertThat(next.snapshot()).isEqualTo(heartbeat == null ? position.snapshot() : heartbeat);
            assertThat(next.publication()).isEqualTo("p");
            position = next;
        }
    }

    @Property(seed = "2")
    void anUnfinishedReadVouchesForNothingNewAndForNoSlot(@ForAll @LongRange(min = 1) long upTo) {
        Position partial = REFILLED.partlyTo("9:9:", upTo);

        assertThat(partial).isEqualTo(new Position(500, "5:5:", new Position.Partial("9:9:", upTo), Lsn.NONE, null));
        assertThat(partial.withoutStream()).isEqualTo(partial);
    }
}

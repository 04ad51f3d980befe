package dev.outboxcdc.system.faults;

import static dev.outboxcdc.relay.RelayMode.WAL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
    private static final List<Fault> KINDS =
            Stream.of(Fault.values()).filter(fault -> !fault.isRemedy()).toList();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, Long.MAX_VALUE})
    void seedDecidesTheSchedule(long seed) {
        assertThat(Schedule.draw(seed, KINDS, 50, WAL))
                .isEqualTo(Schedule.draw(seed, KINDS, 50, WAL))
                .isNotEqualTo(Schedule.draw(seed - 1, KINDS, 50, WAL));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, Long.MAX_VALUE})
    void everyKindIsDealtAndRemediedAndNoTargetIsStruckTwiceAtOnce(long seed) {
        List<List<Fault>> rounds = Schedule.draw(seed, KINDS, 200, WAL).stream()
                .map(round -> round.steps().stream().map(Schedule.Step::fault).toList())
                .toList();
        List<Fault> all = rounds.stream().flatMap(List::stream).toList();

        assertThat(all).filteredOn(fault -> !fault.isRemedy()).hasSize(200).containsAll(KINDS);
        KINDS.forEach(fault -> fault.remedy()
                .ifPresent(remedy ->
                        assertThat(Collections.frequency(all, remedy)).isEqualTo(Collections.frequency(all, fault))));
        assertThat(rounds)
                .allSatisfy(round ->
                        assertThat(round).flatMap(fault -> fault.targets).doesNotHaveDuplicates());
    }
}

package dev.outboxcdc.relay.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.relay.internal.event.Event;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class WindowTest {

    @Property(seed = "1", tries = 300)
    void aMarkCountsOnlyOnceAllBeforeItIsAcknowledgedOrStored(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 60) int events) {
        Random random = new Random(seed);
        List<Long> stored = new ArrayList<>();
        Window<Integer> window =
                new Window<>(held -> held.forEach(one -> stored.add(one.event().position())));
        List<Delivery<Integer>> deliveries = new ArrayList<>();
        for (int position = 0; position < events; position++) {
            deliveries.add(new Delivery<>(event(position), "topic", 0));
            window.add(deliveries.get(position));
            if (random.nextBoolean() || position == events - 1) {
                window.mark(position);
            }
        }

        List<Delivery<Integer>> answers = new ArrayList<>(deliveries);
        Collections.shuffle(answers, random);
        for (Delivery<Integer> answered : answers) {
            if (random.nextInt(4) == 0) {
                answered.held = new Parking.Held(answered.event(), answered.topic, null);
            } else {
                answered.acknowledged = true;
            }
            window.advance();
            if (random.nextInt(3) == 0) {
                window.storeHeld();
            }

            int delivered = Objects.requireNonNullElse(window.delivered(), -1);
            assertThat(deliveries.subList(0, delivered + 1))
                    .allMatch(one ->
                            one.acknowledged || stored.contains(one.held.event().position()));
            // Whoever releases a stored event must not overtake one that is still in flight.
            stored.forEach(position ->
                    assertThat(deliveries.subList(0, position.intValue())).allMatch(Delivery::isSettled));
        }

        window.storeHeld();
        assertThat(window.delivered()).isEqualTo(events - 1);
        assertThat(window.settledEvents()).isEqualTo(events);
        assertThat(window.bytes()).isZero();
        assertThat(stored).isSorted().hasSize((int)
                deliveries.stream().filter(one -> one.held != null).count());
    }

    private static Event event(long position) {
        return new Event(
                position,
                "id",
                "/orders",
                null,
                "order",
                "42",
                "1",
                "order.created.v1",
                "2024-05-06T07:08:00Z",
                null,
                "application/json",
                null,
                null,
                null,
                new byte[10]);
    }
}

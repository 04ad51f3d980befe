package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.spring.OutboxTemplate;
import dev.outboxcdc.testkit.RecordingOutbox;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class OrderServiceTest {

    @Test
    void announcesAPlacedOrder() {
        RecordingOutbox outbox = new RecordingOutbox();
        OrderService service = new OrderService(mock(Orders.class), OutboxTemplate.forTesting(outbox));

        UUID id = service.place("tea", 2);

        assertThat(outbox.events()).extracting(OutboxEvent::data).containsExactly(new OrderPlaced(id, "tea", 2));
    }
}

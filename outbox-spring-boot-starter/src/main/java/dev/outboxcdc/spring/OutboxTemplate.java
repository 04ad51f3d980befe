package dev.outboxcdc.spring;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import java.util.Collections;
import java.util.List;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Appends events in the current Spring transaction, so that they are published if and only if it commits.
 *
 * <pre>{@code
 * orders.save(order);
 * outbox.append(OutboxEvent.ofType("order.placed.v1").about("order", order.id()).data(placed));
 * }</pre>
 *
 * <p>An append first flushes the JPA persistence context, and then locks its aggregates until the transaction ends. Once
 * it has thrown, the transaction is rollback-only, even if the exception is caught. Thread-safe.
 */
public interface OutboxTemplate {

    /**
     * A template for a second database. The first is auto-configured.
     *
     * @throws IllegalArgumentException if the manager does not run its transactions on one {@code DataSource}
     */
    static OutboxTemplate of(Outbox outbox, PlatformTransactionManager transactionManager) {
        return new TransactionalOutbox(outbox, new Transactions(transactionManager));
    }

    /** A template that needs no transaction and no database, over a fake such as the testkit's {@code RecordingOutbox}. */
    @SuppressWarnings("NullAway") // A fake has no use for a connection.
    static OutboxTemplate forTesting(Outbox fake) {
        return events -> TransactionalOutbox.translating(() -> fake.append(null, events));
    }

    /** Appends one event. It fails as {@link #append(List)} does. */
    default AppendedEvent append(OutboxEvent event) {
        return append(Collections.singletonList(event)).get(0);
    }

    /**
     * Appends events in one round trip, and locks their aggregates in a fixed order.
     *
     * @return each event's id and version, in the list's order
     * @throws IllegalTransactionStateException if there is no transaction, or it is read-only or has ended
     * @throws OptimisticLockingFailureException if an aggregate is not at an event's expected version
     * @throws DataAccessException if the flush fails, an event is refused or the database fails
     */
    List<AppendedEvent> append(List<OutboxEvent> events);
}

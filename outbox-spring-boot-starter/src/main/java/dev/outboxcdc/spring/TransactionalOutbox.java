package dev.outboxcdc.spring;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.Outbox;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.VersionConflictException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the current transaction's connection for the writer, and refuses where an event could miss its commit. */
final class TransactionalOutbox implements OutboxTemplate {

    private static final SQLExceptionTranslator TRANSLATOR = new SQLExceptionSubclassTranslator();

    interface Append {
        List<AppendedEvent> run() throws SQLException;
    }

    private final Outbox outbox;
    private final Transactions transactions;
    private final DataSource withTransactionTimeout;
    private final EndedTransactions ended;

    TransactionalOutbox(Outbox outbox, Transactions transactions) {
        this.outbox = outbox;
        this.transactions = transactions;
        this.withTransactionTimeout = new TransactionAwareDataSourceProxy(transactions.dataSource());
        this.ended = new EndedTransactions(transactions.dataSource());
        transactions.addListener(ended);
    }

    @Override
    public List<AppendedEvent> append(List<OutboxEvent> events) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.hasResource(transactions.dataSource())) {
            throw new IllegalTransactionStateException("An event must be appended in the transaction of the change that"
                    + " it announces, and this thread has none on the outbox's database. Call append from a"
                    + " @Transactional method, reached through its bean.");
        }
        if (ended.includesCurrent()) {
            throw new IllegalTransactionStateException("The transaction has ended, so the event cannot be part of it."
                    + " Append earlier, as in a @TransactionalEventListener(phase = BEFORE_COMMIT).");
        }
        return transactions.join(status -> {
            // Hibernate drops such a transaction's changes, and the driver can be set to let the event through.
            if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
                throw new IllegalTransactionStateException("An event cannot be appended in a read-only transaction");
            }
            // Hibernate would lock its rows at commit, after the aggregate, and deadlock with writers that lock first.
            status.flush();
            return translating(() -> {
                try (Connection connection = withTransactionTimeout.getConnection()) {
                    return outbox.append(connection, events);
                }
            });
        });
    }

    /** The result is unchecked because {@code @Transactional} commits after a checked exception. */
    static List<AppendedEvent> translating(Append append) {
        try {
            return append.run();
        } catch (VersionConflictException e) {
            throw new OptimisticLockingFailureException(e.getMessage(), e);
        } catch (SQLException e) {
            DataAccessException translated = TRANSLATOR.translate("Outbox append", null, e);
            throw translated == null ? new UncategorizedSQLException("Outbox append", null, e) : translated;
        }
    }
}

package dev.outboxcdc.spring;

import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows whether this thread's transaction is over. Spring runs after-commit callbacks while the transaction still looks
 * open, even to a {@code @Transactional} method. What they write is committed by accident or dropped, as the pool likes.
 */
final class EndedTransactions implements TransactionExecutionListener {

    /** Names the mark by the connection, so that a new transaction inside a callback does not inherit it. */
    private record Mark(EndedTransactions owner, @Nullable Object connectionHolder) {}

    private final DataSource dataSource;

    EndedTransactions(DataSource dataSource) {
        this.dataSource = dataSource;
    }

    boolean includesCurrent() {
        return TransactionSynchronizationManager.hasResource(currentMark());
    }

    /** Spring calls this after the before-commit callbacks, which may still append. */
    @Override
    public void beforeCommit(TransactionExecution transaction) {
        mark(transaction);
    }

    @Override
    public void beforeRollback(TransactionExecution transaction) {
        mark(transaction);
    }

    /** Spring calls this after the last callback. */
    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        TransactionSynchronizationManager.unbindResourceIfPossible(currentMark());
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        TransactionSynchronizationManager.unbindResourceIfPossible(currentMark());
    }

    private void mark(TransactionExecution transaction) {
        if (transaction.isNewTransaction() && !includesCurrent()) {
            TransactionSynchronizationManager.bindResource(currentMark(), true);
        }
    }

    private Mark currentMark() {
        return new Mark(this, TransactionSynchronizationManager.getResource(dataSource));
    }
}

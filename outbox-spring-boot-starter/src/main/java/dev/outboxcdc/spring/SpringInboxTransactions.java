package dev.outboxcdc.spring;

import dev.outboxcdc.inbox.InboxTransactions;
import java.sql.Connection;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Runs the inbox's batches as Spring transactions, so that repositories and templates join them. */
final class SpringInboxTransactions implements InboxTransactions {

    private static final boolean JPA_IS_PRESENT = ClassUtils.isPresent(
            "org.springframework.orm.jpa.EntityManagerHolder", SpringInboxTransactions.class.getClassLoader());
    private static final TransactionDefinition NEW =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

    private final Transactions transactions;

    SpringInboxTransactions(Transactions transactions) {
        this.transactions = transactions;
    }

    /** A {@code TransactionTemplate} would log the handler's exception, which may quote a payload, and replace it. */
    @Override
    public void run(Work work) throws Exception {
        PlatformTransactionManager manager = transactions.manager();
        TransactionStatus transaction = manager.getTransaction(NEW);
        try {
            work.run(connection());
        } catch (Throwable failure) {
            try {
                manager.rollback(transaction);
            } catch (RuntimeException connectionLost) {
                failure.addSuppressed(connectionLost);
            }
            throw failure;
        }
        manager.commit(transaction);
    }

    @Override
    public void flush() {
        transactions.join(status -> {
            if (status.isRollbackOnly()) {
                throw new UnexpectedRollbackException("The handler returned, but its transaction is rollback-only."
                        + " It may have caught the exception of a repository or a @Transactional method.");
            }
            status.flush();
            return true;
        });
        if (JPA_IS_PRESENT) {
            Jpa.clear();
        }
    }

    private Connection connection() {
        Object bound = TransactionSynchronizationManager.getResource(transactions.dataSource());
        if (bound instanceof ConnectionHolder holder) {
            return holder.getConnection();
        }
        throw new IllegalStateException(
                "The transaction manager does not share its JDBC connection: give it a JpaDialect");
    }

    /** A class of its own, so that it is loaded only where the optional dependency is. */
    private static final class Jpa {

        /** The next handler must not get an entity that SQL has changed since, nor each flush check the whole batch. */
        static void clear() {
            for (Object resource :
                    TransactionSynchronizationManager.getResourceMap().values()) {
                if (resource instanceof EntityManagerHolder holder) {
                    holder.getEntityManager().clear();
                }
            }
        }
    }
}

package dev.outboxcdc.spring;

import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionTemplate;

/** A transaction manager together with the database that its transactions run on. */
final class Transactions {

    private final PlatformTransactionManager manager;
    private final TransactionTemplate mandatory;
    private final DataSource dataSource;

    Transactions(PlatformTransactionManager manager) {
        this.manager = manager;
        this.mandatory = new TransactionTemplate(
                manager, new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY));
        this.dataSource = dataSourceOf(manager);
    }

    PlatformTransactionManager manager() {
        return manager;
    }

    DataSource dataSource() {
        return dataSource;
    }

    /** Takes part in the current transaction, which an exception makes rollback-only. */
    <T> T join(TransactionCallback<T> work) {
        return Objects.requireNonNull(mandatory.execute(work));
    }

    /** Replaces the manager's list, which other threads may be reading if beans are created lazily. */
    void addListener(TransactionExecutionListener listener) {
        var configurable = (ConfigurableTransactionManager) manager;
        var listeners = new CopyOnWriteArrayList<>(configurable.getTransactionExecutionListeners());
        listeners.add(listener);
        configurable.setTransactionExecutionListeners(listeners);
    }

    /** Any other data source would hand out connections that the manager never commits. */
    private static DataSource dataSourceOf(PlatformTransactionManager manager) {
        // The managers for JDBC, JPA and Hibernate all have this property, but no common type that declares it.
        BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
        if (manager instanceof ConfigurableTransactionManager
                && properties.isReadableProperty("dataSource")
                && properties.getPropertyValue("dataSource") instanceof DataSource dataSource) {
            return dataSource;
        }
        throw new IllegalArgumentException("The outbox and the inbox need a JDBC or JPA transaction manager with a"
                + " DataSource, not this " + manager.getClass().getName() + ". Mark the right one as @Primary.");
    }
}

package dev.outboxcdc.spring;

import static dev.outboxcdc.spring.Applications.credited;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.AppendedEvent;
import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What an append promises under any transaction manager. */
@ExtendWith(OutboxExtension.class)
abstract class AppendContract {

    TestDatabase database;
    ApplicationContext context;
    OutboxTemplate outbox;
    JdbcTemplate jdbc;

    abstract ApplicationContextRunner application();

    @BeforeEach
    void useDatabase(TestDatabase database) {
        this.database = database;
    }

    @Test
    void eventCommitsAndRollsBackWithTheChange() {
        run(() -> {
            transaction().executeWithoutResult(status -> {
                credit();
                status.setRollbackOnly();
            });
            assertCommitted(0);

            AppendedEvent appended = transaction().execute(status -> credit());

            assertThat(appended.version()).isEqualTo(1);
            assertCommitted(1);
            assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
        });
    }

    @Test
    void appendIsRefusedWithoutAWritableTransactionOnItsDatabase() {
        TransactionTemplate elsewhere = new TransactionTemplate(new JdbcTransactionManager(database.dataSource()));
        run(() -> {
            TransactionTemplate readOnly = transaction();
            readOnly.setReadOnly(true);

            assertThatThrownBy(() -> outbox.append(credited())).hasMessageContaining("@Transactional");
            assertThatThrownBy(() -> transaction(Propagation.SUPPORTS).execute(status -> outbox.append(credited())))
                    .hasMessageContaining("@Transactional");
            assertThatThrownBy(() -> readOnly.execute(status -> outbox.append(credited())))
                    .hasMessageContaining("in a read-only transaction");
            // The template binds a connection of the outbox's database, which this transaction would never commit.
            assertThatThrownBy(() -> elsewhere.execute(status -> credit()))
                    .isInstanceOf(IllegalTransactionStateException.class);
            assertCommitted(0);
        });
    }

    @Test
    void caughtFailureStillFailsTheCommitAloud() {
        run(() -> {
            Map<OutboxEvent, Class<?>> failures = Map.of(
                    credited().expectedVersion(7), OptimisticLockingFailureException.class,
                    credited().json("{"), DataIntegrityViolationException.class,
                    credited().data(new Unwritable("4111")), DataIntegrityViolationException.class);

            failures.forEach((event, failure) -> assertThatThrownBy(() -> transaction()
                            .executeWithoutResult(status -> {
                                credit();
                                assertThatThrownBy(() -> outbox.append(event))
                                        .isInstanceOf(failure)
                                        .hasMessageNotContaining("4111");
                            }))
                    .isInstanceOf(UnexpectedRollbackException.class));

            assertCommitted(0);
        });
    }

    @Test
    void callbackMayAppendBeforeTheCommitAndAfterItOnlyInANewTransaction() {
        List<String> refusals = new ArrayList<>();
        Runnable late = () -> {
            try {
                transaction().execute(status -> outbox.append(credited()));
            } catch (IllegalTransactionStateException e) {
                refusals.add(e.getMessage());
            }
        };
        TransactionSynchronization callbacks = new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                credit();
            }

            @Override
            public void afterCommit() {
                transaction(Propagation.REQUIRES_NEW).execute(status -> credit());
                late.run();
            }

            @Override
            public void afterCompletion(int status) {
                late.run();
            }
        };
        run(() -> {
            transaction()
                    .executeWithoutResult(
                            status -> TransactionSynchronizationManager.registerSynchronization(callbacks));

            assertThat(refusals).hasSize(2).allMatch(message -> message.contains("has ended"));
            assertCommitted(2);
        });
    }

    record Unwritable(String card) {
        @Override
        public String card() {
            throw new IllegalStateException(card);
        }
    }

    /** The pool leaves auto-commit off, so that the writer's own check cannot stand in for the starter's. */
    void run(Runnable test, String... properties) {
        application()
                .withPropertyValues("spring.datasource.hikari.auto-commit=false")
                .withPropertyValues(properties)
                .run(started -> {
                    context = started;
                    outbox = started.getBean(OutboxTemplate.class);
                    jdbc = started.getBean(JdbcTemplate.class);
                    test.run();
                });
    }

    TransactionTemplate transaction() {
        return transaction(Propagation.REQUIRED);
    }

    TransactionTemplate transaction(Propagation propagation) {
        return new TransactionTemplate(
                context.getBean(PlatformTransactionManager.class),
                new DefaultTransactionDefinition(propagation.value()));
    }

    AppendedEvent credit() {
        jdbc.update("UPDATE account SET balance = balance + 1");
        return outbox.append(credited());
    }

    void assertCommitted(int credits) {
        assertThat(database.value(Integer.class, "SELECT balance FROM account")).isEqualTo(credits);
        assertThat(database.value(Long.class, "SELECT count(*) FROM outbox.events"))
                .isEqualTo(credits);
    }
}

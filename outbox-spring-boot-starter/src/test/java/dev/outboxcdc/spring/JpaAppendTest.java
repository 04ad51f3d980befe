package dev.outboxcdc.spring;

import static dev.outboxcdc.spring.Applications.PATIENTLY;
import static dev.outboxcdc.spring.Applications.credited;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outboxcdc.spring.Applications.Account;
import jakarta.persistence.EntityManager;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.transaction.UnexpectedRollbackException;

class JpaAppendTest extends AppendContract {

    @Override
    ApplicationContextRunner application() {
        return Applications.withJpa(database);
    }

    /** Without the flush, the JPA writer would hold the aggregate and want the row, and the other one the reverse. */
    @Test
    void writerWithPendingChangesDoesNotDeadlockWithOneThatLockedItsRowFirst() {
        run(() -> {
            CompletableFuture<?> jpaWriter = transaction().execute(status -> {
                jdbc.update("UPDATE account SET balance = 1");
                CompletableFuture<?> blocked =
                        CompletableFuture.runAsync(() -> transaction().execute(other -> {
                            context.getBean(EntityManager.class).find(Account.class, 1).balance = 2;
                            return outbox.append(credited().json("2"));
                        }));
                PATIENTLY.until(() -> database.value(Boolean.class, """
                        SELECT count(*) > 0 FROM pg_stat_activity
                        WHERE datname = current_database() AND wait_event_type = 'Lock'"""));
                outbox.append(credited().json("1"));
                return blocked;
            });
            jpaWriter.join();

            assertCommitted(2);
            assertThat(database.list(
                            String.class, "SELECT payload::text FROM outbox.events ORDER BY aggregate_version"))
                    .containsExactly("1", "2");
        });
    }

    @Test
    void failedFlushFailsTheAppendWithSpringsException() {
        run(() -> {
            assertThatThrownBy(() -> transaction().executeWithoutResult(status -> {
                        context.getBean(EntityManager.class).find(Account.class, 1).balance = -1;
                        assertThatThrownBy(() -> outbox.append(credited()))
                                .isInstanceOf(DataIntegrityViolationException.class);
                    }))
                    .isInstanceOf(UnexpectedRollbackException.class);

            assertCommitted(0);
        });
    }
}

package dev.outboxcdc.relay;

import static dev.outboxcdc.relay.RelayFixture.awaitProblem;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.AppenderBase;
import dev.outboxcdc.testkit.OutboxExtension;
import dev.outboxcdc.testkit.TestDatabase;
import dev.outboxcdc.testkit.TestTopics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.LoggerFactory;

/** Runs alone, because it turns all logging up. */
@Isolated
@ExtendWith(OutboxExtension.class)
class LogTest {

    private final StringBuffer log = new StringBuffer();
    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final Appender<ILoggingEvent> console = root.getAppender("out");
    private final Map<Logger, Level> levels = new HashMap<>();
    private final AppenderBase<ILoggingEvent> recorder = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            log.append(event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy()) + "\n");
        }
    };

    @BeforeEach
    void recordEverything(TestDatabase database, TestTopics topics) {
        recorder.start();
        root.detachAppender(console);
        root.addAppender(recorder);
        root.getLoggerContext().getLoggerList().stream()
                .filter(logger -> logger.getLevel() != null)
                .forEach(logger -> levels.put(logger, logger.getLevel()));
        levels.keySet().forEach(logger -> logger.setLevel(Level.TRACE));
    }

    @AfterEach
    void restore() {
        levels.forEach(Logger::setLevel);
        root.detachAppender(recorder);
        root.addAppender(console);
    }

    @Test
    void noPasswordReachesALogAtAnyLevelAndARefillDoes(TestDatabase database, TestTopics topics) {
        try (RelayFixture outbox = new RelayFixture(database.migrate(), topics)) {
            RelayConfig.Builder config = outbox.config(RelayMode.WAL)
                    .databaseUrl(database.jdbcUrl() + "?password=hush-in-url")
                    .databaseProperty("sslpassword", "hush-for-key")
                    .kafkaProperty("ssl.key.password", "hush-for-kafka");
            try (Relay relay = outbox.lead(config)) {
                outbox.write(1);
                outbox.check().await();
            }
            try (Relay refused = outbox.start(config.credentials(database.user(), "hush-mistyped"))) {
                log.append(awaitProblem(refused, "password authentication failed"));
            }
            log.append(config.build()).append(config.build().settings());
        }

        List<String> lines = log.toString().lines().toList();
        assertThat(lines).anyMatch(line -> line.contains("Refilling from the table, because this is the first start"));
        assertThat(lines).anyMatch(line -> line.contains("START_REPLICATION") || line.contains("starting streaming"));
        assertThat(lines.stream().filter(line -> line.contains("hush-") || line.contains(database.password())))
                .isEmpty();
    }
}

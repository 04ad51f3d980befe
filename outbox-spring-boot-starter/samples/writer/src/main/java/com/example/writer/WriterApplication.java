package com.example.writer;

import dev.outboxcdc.OutboxEvent;
import dev.outboxcdc.spring.OutboxTemplate;
import java.util.Map;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/** Appends one event and exits. A relay in another process publishes it. */
@SpringBootApplication
public class WriterApplication {

    public static void main(String[] args) {
        SpringApplication.run(WriterApplication.class, args);
    }

    @Bean
    ApplicationRunner closeTheDay(TransactionTemplate transactions, OutboxTemplate outbox) {
        return args -> transactions.executeWithoutResult(status -> outbox.append(
                OutboxEvent.ofType("day.closed.v1").about("ledger", "main").data(Map.of("closed", true))));
    }
}

package dev.outboxcdc.spring;

import dev.outboxcdc.inbox.Inbox;
import dev.outboxcdc.inbox.InboxBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Builds an inbox for each {@link InboxConsumer}. */
final class InboxFactory {

    private final ApplicationContext context;
    private final InboxProperties properties;

    InboxFactory(ApplicationContext context) {
        this.context = context;
        this.properties = InboxProperties.of(context.getEnvironment());
    }

    /** The inboxes by name, none of them started. */
    Map<String, Inbox> createAll() {
        List<ConsumerBean> consumers = ConsumerBean.findAll(context);
        // Consumers in one group would share the partitions, and each would miss the other's events.
        Assert.state(
                consumers.size() < 2 || !properties.kafkaProperties().containsKey("group.id"),
                "outbox.inbox.kafka-properties.group.id cannot be shared by several @InboxConsumer beans");
        Map<String, Inbox> inboxes = new TreeMap<>();
        for (ConsumerBean consumer : consumers) {
            String name = resolve(consumer.annotation().name());
            Assert.state(!inboxes.containsKey(name), () -> "Two @InboxConsumer beans have the name " + name);
            inboxes.put(name, create(name, consumer));
        }
        return inboxes;
    }

    private Inbox create(String name, ConsumerBean consumer) {
        Transactions transactions = new Transactions(context.getBean(PlatformTransactionManager.class));
        InboxBuilder builder = Inbox.builder(name, transactions.dataSource(), kafkaSettings())
                .transactions(new SpringInboxTransactions(transactions));
        for (String topics : consumer.annotation().topics()) {
            builder.topics(StringUtils.tokenizeToStringArray(resolve(topics), ","));
        }
        if (consumer.annotation().dedupeOnly()) {
            builder.dedupeOnly();
        }
        Object bean = context.getBean(consumer.beanName());
        consumer.handlers()
                .forEach((method, handler) -> new HandlerMethod(bean, method).register(handler.value(), builder));
        properties.applyTo(builder);
        context.getBeanProvider(InboxCustomizer.class)
                .orderedStream()
                .forEach(customizer -> customizer.customize(name, builder));
        return builder.build();
    }

    private Map<String, String> kafkaSettings() {
        KafkaConnection connection = KafkaConnection.of(context, "consumer");
        Map<String, String> settings = new HashMap<>(connection.properties());
        settings.put("bootstrap.servers", connection.bootstrapServers());
        settings.putAll(properties.kafkaProperties());
        return settings;
    }

    private String resolve(String text) {
        return context.getEnvironment().resolveRequiredPlaceholders(text);
    }
}

package dev.outboxcdc.testkit;

import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests parameters of four types: a {@link TestDatabase} and {@link TestTopics} of their own, and the shared
 * {@link TestPostgres} and {@link TestKafka} that hold them. A server starts when a test first needs it.
 *
 * <p>A test's constructor, its {@code @BeforeEach} and {@code @AfterEach} methods and the test itself get the same
 * database and topics, which are removed after it. Those of a {@code @BeforeAll} method last as long as the class.
 */
public final class OutboxExtension implements ParameterResolver {
    private static final Map<Class<?>, Supplier<Object>> SHARED =
            Map.of(TestPostgres.class, TestPostgres::shared, TestKafka.class, TestKafka::shared);
    private static final Map<Class<?>, Supplier<AutoCloseable>> PER_TEST = Map.of(
            TestDatabase.class, () -> TestPostgres.shared().createDatabase(),
            TestTopics.class, () -> TestKafka.shared().newTopics());

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext rootContext) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return SHARED.containsKey(type) || PER_TEST.containsKey(type);
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        Supplier<Object> shared = SHARED.get(type);
        if (shared != null) {
            return shared.get();
        }
        // The id keeps a test from inheriting its class's value. JUnit closes what the store holds.
        return context.getStore(Namespace.create(OutboxExtension.class, context.getUniqueId()))
                .getOrComputeIfAbsent(
                        type, key -> Objects.requireNonNull(PER_TEST.get(key)).get());
    }
}

package dev.outboxcdc.spring;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.outboxcdc.inbox.InboxBuilder;
import dev.outboxcdc.inbox.InboxEvent;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** An {@link InboxHandler} method, checked for whatever would take its work out of the inbox's transaction. */
final class HandlerMethod {

    private static final Set<Integer> LEAVE_THE_TRANSACTION =
            Set.of(PROPAGATION_REQUIRES_NEW, PROPAGATION_NOT_SUPPORTED, PROPAGATION_NEVER);

    private final Object bean;
    private final Method method;
    private final boolean takesEvent;
    private final Class<?> payloadType;

    HandlerMethod(Object bean, Method declared) {
        Class<?> beanType = AopProxyUtils.ultimateTargetClass(bean);
        require(declared, declared.getReturnType() == void.class, "return void");
        require(declared, declared.getParameterCount() == 1, "take one argument: the payload, or an InboxEvent of it");
        require(
                declared,
                !AnnotatedElementUtils.hasAnnotation(declared, Async.class)
                        && !AnnotatedElementUtils.hasAnnotation(beanType, Async.class),
                "not be @Async, which leaves the inbox's transaction");
        require(
                declared,
                !AopUtils.isCglibProxy(bean) || !Modifier.isFinal(declared.getModifiers()),
                "not be final, since its bean has a proxy");
        TransactionAttribute transaction =
                new AnnotationTransactionAttributeSource(false).getTransactionAttribute(declared, beanType);
        require(
                declared,
                transaction == null || !LEAVE_THE_TRANSACTION.contains(transaction.getPropagationBehavior()),
                "join the inbox's transaction, which the propagation of its @Transactional forbids");

        ResolvableType parameter = ResolvableType.forMethodParameter(declared, 0, beanType);
        this.takesEvent = parameter.toClass() == InboxEvent.class;
        ResolvableType payload = takesEvent ? parameter.getGeneric(0) : parameter;
        require(
                declared,
                payload.resolve() != null && !payload.hasGenerics(),
                "name a payload class without type parameters");
        this.payloadType = ClassUtils.resolvePrimitiveIfNecessary(payload.toClass());
        this.bean = bean;
        this.method = AopUtils.selectInvocableMethod(declared, bean.getClass());
        ReflectionUtils.makeAccessible(method);
    }

    void register(String eventType, InboxBuilder builder) {
        builder.on(eventType, payloadType, (event, connection) -> invoke(event));
    }

    private void invoke(InboxEvent<?> event) throws Exception {
        try {
            method.invoke(bean, takesEvent ? event : event.data());
        } catch (InvocationTargetException e) {
            ReflectionUtils.rethrowException(e.getTargetException());
        }
    }

    private static void require(Method method, boolean condition, String demand) {
        Assert.state(
                condition, () -> "The @InboxHandler " + ClassUtils.getQualifiedMethodName(method) + " must " + demand);
    }
}

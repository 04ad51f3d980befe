package dev.outboxcdc.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** A bean that is an {@link InboxConsumer}. It uses none of the inbox's types, which may be missing. */
record ConsumerBean(String beanName, InboxConsumer annotation, Map<Method, InboxHandler> handlers) {

    /** Finds all, and refuses a handler that nothing would ever call. */
    static List<ConsumerBean> findAll(ListableBeanFactory beans) {
        List<ConsumerBean> found = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class, false, false)) {
            Class<?> proxyOrType = beans.getType(name, false);
            InboxConsumer annotation = beans.findAnnotationOnBean(name, InboxConsumer.class, false);
            if (annotation != null) {
                Class<?> type = AopProxyUtils.ultimateTargetClass(beans.getBean(name));
                found.add(new ConsumerBean(name, annotation, handlersOf(type)));
            } else if (proxyOrType != null && !proxyOrType.getName().startsWith("org.springframework.")) {
                Class<?> type = ClassUtils.getUserClass(proxyOrType);
                Assert.state(
                        !hasHandlers(type),
                        () -> type.getName() + " has @InboxHandler methods, so it must be an @InboxConsumer");
            }
        }
        return found;
    }

    private static boolean hasHandlers(Class<?> type) {
        try {
            return AnnotationUtils.isCandidateClass(type, InboxHandler.class)
                    && !handlersOf(type).isEmpty();
        } catch (IllegalStateException methodsNameMissingClasses) {
            return false;
        }
    }

    private static Map<Method, InboxHandler> handlersOf(Class<?> type) {
        return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<InboxHandler>)
                method -> AnnotatedElementUtils.findMergedAnnotation(method, InboxHandler.class));
    }
}

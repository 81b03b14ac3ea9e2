package io.piececast.spark;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Checks of Spark's private API, which detect an incompatible version while falling back to stock is still possible. */
final class SparkInternals {
    private SparkInternals() {}

    static void requireMethod(Class<?> type, String name, Class<?>... parameters) throws NoSuchMethodException {
        var _ = type.getMethod(name, parameters);
    }

    /** Fails if the running Spark has added an abstract method to a supertype of {@code implementation}. */
    static void requireConcrete(Class<?> implementation) throws NoSuchMethodException {
        for (Method method : implementation.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers())) {
                throw new NoSuchMethodException(implementation.getName() + " does not implement " + method);
            }
        }
    }

    static Field getAccessibleField(Class<?> owner, String name, Class<?> expectedType)
            throws ReflectiveOperationException {
        Field field = getAccessibleField(owner, name);
        if (field.getType() != expectedType) {
            throw new NoSuchFieldException(field + " has another type than " + expectedType.getName());
        }
        return field;
    }

    static Field getAccessibleField(Class<?> owner, String name) throws ReflectiveOperationException {
        Field field = owner.getDeclaredField(name);
        if (!field.trySetAccessible()) {
            throw new IllegalAccessException(field + " is closed to reflection");
        }
        return field;
    }
}

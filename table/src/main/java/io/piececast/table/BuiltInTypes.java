package io.piececast.table;

import java.lang.invoke.MethodType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the types that need no class of the user's. */
final class BuiltInTypes {
    private BuiltInTypes() {}

    /** A primitive class stands for its boxed one. */
    static @Nullable DataType<?> findByClass(Class<?> type) {
        if (type == String.class) {
            return StringType.INSTANCE;
        }
        if (type.isArray()) {
            return type.componentType().isPrimitive() ? new PrimitiveArrayType(type) : null;
        }
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        for (Scalar scalar : Scalar.values()) {
            if (scalar.javaClass == boxed) {
                return new ScalarType(scalar);
            }
        }
        return null;
    }

    /** Returns the class that a descriptor of kind {@code SCALAR} names. */
    static @Nullable Class<?> findClass(String name) {
        if (name.equals("String")) {
            return String.class;
        }
        for (Scalar scalar : Scalar.values()) {
            if (scalar.javaClass.getSimpleName().equals(name)) {
                return scalar.javaClass;
            }
        }
        for (Class<?> arrayClass : PrimitiveArrayType.CLASSES) {
            if (arrayClass.getSimpleName().equals(name)) {
                return arrayClass;
            }
        }
        return null;
    }

    /** Returns the class that a table stores {@code value} as. */
    static Class<?> classOf(Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.getDeclaringClass();
        }
        if (!(value instanceof Record)) {
            for (Class<?> supertype : List.of(List.class, Set.class, Map.class, ZoneId.class)) {
                if (supertype.isInstance(value)) {
                    return supertype;
                }
            }
        }
        return value.getClass();
    }
}

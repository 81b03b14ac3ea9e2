package io.piececast.runtime.diagnostics;

import io.piececast.runtime.diagnostics.ObjectReference.ReferenceKind;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds an object's references, with their source-level names: captures, fields, indexes and keys. */
final class ReferenceFinder {
    private ReferenceFinder() {}

    /** Returns the first reference of any kind whose value matches {@code predicate}. */
    static Optional<ObjectReference> findFirst(Object owner, Predicate<Object> predicate) {
        return findNamed(owner).stream()
                .filter(reference -> predicate.test(reference.value()))
                .findFirst()
                .or(() -> findFirstElement(owner, value -> value != null && predicate.test(value)));
    }

    /** Returns a lambda's captures, or the serialized fields that can be read with no JVM flag. */
    static List<ObjectReference> findNamed(Object owner) {
        return LambdaInfo.of(owner).map(LambdaInfo::findCaptures).orElseGet(() -> findFields(owner));
    }

    private static List<ObjectReference> findFields(Object owner) {
        List<ObjectReference> references = new ArrayList<>();
        for (Class<?> type = owner.getClass();
                type != null && Serializable.class.isAssignableFrom(type) && !ObjectDescriptions.isJdkClass(type);
                type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0 && field.trySetAccessible()) {
                    Object value = readField(field, owner);
                    if (value != null) {
                        references.add(createFieldReference(field.getName(), value));
                    }
                }
            }
        }
        return references;
    }

    private static @Nullable Object readField(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(field + " is inaccessible although trySetAccessible() succeeded", e);
        }
    }

    private static ObjectReference createFieldReference(String name, Object value) {
        if (name.startsWith("this$")) {
            return new ObjectReference(ReferenceKind.ENCLOSING_INSTANCE, () -> "its enclosing instance", value);
        }
        return name.startsWith("val$")
                ? new ObjectReference(
                        ReferenceKind.CAPTURED_VARIABLE, () -> "captured variable " + name.substring(4), value)
                : new ObjectReference(ReferenceKind.FIELD, () -> "field " + name, value);
    }

    private static Optional<ObjectReference> findFirstElement(Object owner, Predicate<@Nullable Object> predicate) {
        try {
            return switch (owner) {
                case Map<?, ?> map -> findFirstInMap(map, predicate);
                case Object[] array -> findFirstInCollection(Arrays.asList(array), predicate);
                case Collection<?> collection -> findFirstInCollection(collection, predicate);
                default -> Optional.empty();
            };
        } catch (RuntimeException e) {
            // A failing iterator must not hide the serialization failure; the step then has a generic label.
            return Optional.empty();
        }
    }

    private static Optional<ObjectReference> findFirstInMap(Map<?, ?> map, Predicate<@Nullable Object> predicate) {
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object key = entry.getKey();
            if (predicate.test(key)) {
                return Optional.of(new ObjectReference(ReferenceKind.ELEMENT, () -> "a key", key));
            }
            Object value = entry.getValue();
            if (predicate.test(value)) {
                return Optional.of(new ObjectReference(
                        ReferenceKind.ELEMENT, () -> "value at " + ObjectDescriptions.describeKey(key), value));
            }
        }
        return Optional.empty();
    }

    private static Optional<ObjectReference> findFirstInCollection(
            Collection<?> elements, Predicate<@Nullable Object> predicate) {
        int count = 0;
        for (Object element : elements) {
            int index = count++;
            if (predicate.test(element)) {
                return Optional.of(new ObjectReference(
                        ReferenceKind.ELEMENT,
                        () -> elements instanceof List<?> ? "element [" + index + "]" : "an element",
                        element));
            }
        }
        return Optional.empty();
    }
}

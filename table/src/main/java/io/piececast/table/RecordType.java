package io.piececast.table;

import static java.util.Objects.requireNonNull;

import io.piececast.SerializationException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A record, stored as its components. The stored components may differ from those of this JVM's class: one that the
 * class lacks is skipped, and one that is not stored gets its default.
 */
final class RecordType<T> extends DataType<T> {
    /** A component of this JVM's class, at {@code index} in its canonical constructor. */
    record Component(String name, int index, Method accessor, DataType<Object> type) {
        /** Returns null, or the zero of a primitive. */
        @Nullable
        Object defaultValue() {
            return Array.get(Array.newInstance(accessor.getReturnType(), 1), 0);
        }
    }

    /** A stored component, and the one with its name in this JVM's class if there is one. */
    record StoredComponent(
            MemberEncoding encoding, @Nullable Component component) {}

    final List<Component> components;
    final StoredComponent[] storedComponents;
    private final List<Component> addedComponents;
    private final @Nullable Object[] defaultArguments;
    private final Constructor<T> constructor;

    RecordType(Class<T> type, List<Component> components, List<StoredComponent> storedComponents) {
        super(
                type,
                MemberEncoding.getRecordEncoding(
                        storedComponents.stream().map(StoredComponent::encoding).toList()));
        this.components = List.copyOf(components);
        this.storedComponents = storedComponents.toArray(new StoredComponent[0]);
        List<Component> added = new ArrayList<>(components);
        storedComponents.forEach(stored -> added.removeIf(component -> component == stored.component()));
        this.addedComponents = List.copyOf(added);
        this.defaultArguments = new Object[components.size()];
        Class<?>[] parameters = new Class<?>[components.size()];
        for (Component component : components) {
            defaultArguments[component.index()] = component.defaultValue();
            parameters[component.index()] = component.accessor().getReturnType();
            makeAccessible(component.accessor(), type);
        }
        try {
            this.constructor = makeAccessible(type.getDeclaredConstructor(parameters), type);
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(type + " has no canonical constructor", e);
        }
    }

    @Override
    void write(T value, ByteSink out) {
        for (int i = 0; i < addedComponents.size(); i++) {
            Component added = addedComponents.get(i);
            if (!Objects.equals(get(added, value), defaultArguments[added.index()])) {
                throw new IllegalArgumentException("the table does not store " + nameOf(added));
            }
        }
        for (StoredComponent stored : storedComponents) {
            Component component = requireNonNull(stored.component(), "A record with skipped components is read-only");
            Object componentValue = get(component, value);
            try {
                stored.encoding().write(component.type(), componentValue, out);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("in " + nameOf(component) + ", " + e.getMessage(), e);
            }
        }
    }

    @Override
    T read(MemorySegment bytes, long offset, int length) {
        @Nullable Object[] arguments = defaultArguments.clone();
        long position = offset;
        for (StoredComponent stored : storedComponents) {
            MemberEncoding member = stored.encoding();
            int memberLength = member.length(bytes, position);
            Component component = stored.component();
            if (component != null) {
                arguments[component.index()] = member.read(component.type(), bytes, position, memberLength);
            }
            position += member.size(memberLength);
        }
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new SerializationException(
                    "A " + javaClass.getName() + " could not be constructed: " + unwrapCause(e), unwrapCause(e));
        }
    }

    /** Omits skipped components. A received table keeps the descriptor that it came with. */
    @Override
    TypeDescriptor describe() {
        List<TypeDescriptor.Member> members = new ArrayList<>();
        for (StoredComponent stored : storedComponents) {
            Component component = stored.component();
            if (component != null) {
                members.add(new TypeDescriptor.Member(
                        component.name(), stored.encoding(), component.type().describe()));
            }
        }
        return new TypeDescriptor(TypeDescriptor.Kind.RECORD, javaClass.getName(), List.copyOf(members));
    }

    @Override
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {
        if (!isDeclared) {
            definitions.add(javaClass);
        }
        for (Component component : components) {
            component.type().collectDefinitions(true, definitions);
        }
    }

    /** A record may define its own {@code equals}, and its stored components may differ from its class's. */
    @Override
    boolean isCanonical() {
        return false;
    }

    @Override
    boolean containsArrays() {
        for (Component component : components) {
            if (component.type().containsArrays()) {
                return true;
            }
        }
        return false;
    }

    @Override
    Object contentKey(T value) {
        if (!containsArrays()) {
            return value;
        }
        List<@Nullable Object> keys = new ArrayList<>(List.of(javaClass.getName()));
        for (Component component : components) {
            keys.add(component.type().memberContentKey(get(component, value)));
        }
        return keys;
    }

    private @Nullable Object get(Component component, T value) {
        try {
            return component.accessor().invoke(value);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(nameOf(component) + "() threw " + unwrapCause(e), unwrapCause(e));
        }
    }

    private String nameOf(Component component) {
        return javaClass.getSimpleName() + "." + component.name();
    }

    private static Throwable unwrapCause(ReflectiveOperationException e) {
        return e instanceof InvocationTargetException thrown ? thrown.getTargetException() : e;
    }

    private static <M extends AccessibleObject> M makeAccessible(M member, Class<?> type) {
        if (!member.trySetAccessible()) {
            throw new IllegalArgumentException("A table cannot access " + type.getName() + ". Add 'opens "
                    + type.getPackageName() + " to io.piececast.table;' to its module, or give a codec.");
        }
        return member;
    }
}

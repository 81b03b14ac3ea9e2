package io.piececast.table;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A list, a set or an array of objects, stored as its elements with no count. Joining the bytes of two lists thus gives
 * their concatenation, which is how a {@link BroadcastMultiTable} groups its rows.
 */
final class SequenceType extends DataType<Object> {
    final DataType<Object> element;
    private final TypeDescriptor.Kind kind;

    /** {@code javaClass} is {@link List}, {@link Set} or an array class. */
    SequenceType(Class<?> javaClass, DataType<Object> element) {
        super(javaClass, FieldEncoding.VARIABLE);
        this.element = element;
        this.kind = javaClass.isArray()
                ? TypeDescriptor.Kind.ARRAY
                : javaClass == Set.class ? TypeDescriptor.Kind.SET : TypeDescriptor.Kind.LIST;
    }

    @Override
    void write(Object value, ByteSink out) {
        for (Object each : asCollection(value)) {
            MemberEncoding.PREFIXED.write(element, each, out);
        }
    }

    @Override
    Object read(MemorySegment bytes, long offset, int length) {
        Collection<@Nullable Object> elements = newCollection();
        for (long position = offset; position < offset + length; ) {
            int elementLength = MemberEncoding.PREFIXED.length(bytes, position);
            elements.add(MemberEncoding.PREFIXED.read(element, bytes, position, elementLength));
            position += MemberEncoding.PREFIXED.size(elementLength);
        }
        return kind == TypeDescriptor.Kind.ARRAY
                ? elements.toArray((Object[]) Array.newInstance(javaClass.componentType(), elements.size()))
                : elements;
    }

    @Override
    TypeDescriptor describe() {
        String name = javaClass.isArray() ? javaClass.componentType().getName() : javaClass.getSimpleName();
        return TypeDescriptor.of(kind, name, TypeDescriptor.Member.ofElement(element));
    }

    @Override
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {
        element.collectDefinitions(isDeclared, definitions);
    }

    @Override
    boolean isCanonical() {
        return kind != TypeDescriptor.Kind.SET && element.isCanonical();
    }

    @Override
    boolean containsArrays() {
        return javaClass.isArray() || element.containsArrays();
    }

    @Override
    Object contentKey(Object value) {
        if (!containsArrays()) {
            return value;
        }
        Collection<@Nullable Object> keys = newCollection();
        for (Object each : asCollection(value)) {
            keys.add(element.memberContentKey(each));
        }
        return keys;
    }

    private Collection<@Nullable Object> newCollection() {
        return kind == TypeDescriptor.Kind.SET ? new LinkedHashSet<>() : new ArrayList<>();
    }

    private static Collection<?> asCollection(Object value) {
        return value instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) value;
    }
}

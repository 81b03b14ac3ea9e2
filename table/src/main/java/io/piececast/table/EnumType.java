package io.piececast.table;

import io.piececast.SerializationException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** An enum's constants, stored by name so that their order may change. */
final class EnumType<T> extends DataType<T> {
    private final Map<String, T> constants = new HashMap<>();

    EnumType(Class<T> type) {
        super(type, FieldEncoding.VARIABLE);
        for (T constant : type.getEnumConstants()) {
            constants.put(((Enum<?>) constant).name(), constant);
        }
    }

    @Override
    void write(T value, ByteSink out) {
        StringType.INSTANCE.write(((Enum<?>) value).name(), out);
    }

    @Override
    T read(MemorySegment bytes, long offset, int length) {
        String stored = StringType.INSTANCE.read(bytes, offset, length);
        T constant = constants.get(stored);
        if (constant == null) {
            throw new SerializationException("The table holds the constant " + stored + ", which this JVM's enum "
                    + javaClass.getName() + " lacks. Add it to the readers before the origin uses it.");
        }
        return constant;
    }

    @Override
    TypeDescriptor describe() {
        return TypeDescriptor.of(TypeDescriptor.Kind.ENUM, javaClass.getName());
    }

    @Override
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {
        if (!isDeclared) {
            definitions.add(javaClass);
        }
    }
}

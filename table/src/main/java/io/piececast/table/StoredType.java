package io.piececast.table;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a receiver needs to read a table's keys or values.
 *
 * @param definitions the codec, or the classes that no record component declares
 */
record StoredType(TypeDescriptor descriptor, List<Object> definitions) {
    static StoredType of(DataType<?> type) {
        Set<Object> definitions = new LinkedHashSet<>();
        type.collectDefinitions(false, definitions);
        return new StoredType(type.describe(), List.copyOf(definitions));
    }

    /**
     * Returns a definition as it is serialized. A class is sent as its array class, which class filters treat alike but
     * which has no fields: the JDK would otherwise reject a changed component itself, without naming its types.
     */
    static Object wrapDefinition(Object definition) {
        return definition instanceof Class<?> type ? type.arrayType() : definition;
    }

    static Object unwrapDefinition(@Nullable Object serialized) throws IOException {
        if (serialized == null) {
            throw CorruptionErrors.of("one of its classes or codecs is null");
        }
        return serialized instanceof Class<?> type && type.isArray() ? type.componentType() : serialized;
    }
}

package io.piececast.table;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A map, stored as its keys and values in turn. */
final class MapType extends DataType<Map<?, ?>> {
    private final DataType<Object> key;
    private final DataType<Object> value;

    MapType(DataType<Object> key, DataType<Object> value) {
        super(Map.class, FieldEncoding.VARIABLE);
        this.key = key;
        this.value = value;
    }

    @Override
    void write(Map<?, ?> map, ByteSink out) {
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            MemberEncoding.PREFIXED.write(key, entry.getKey(), out);
            MemberEncoding.PREFIXED.write(value, entry.getValue(), out);
        }
    }

    @Override
    Map<?, ?> read(MemorySegment bytes, long offset, int length) {
        MemberEncoding member = MemberEncoding.PREFIXED;
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (long keyOffset = offset; keyOffset < offset + length; ) {
            int keyLength = member.length(bytes, keyOffset);
            long valueOffset = keyOffset + member.size(keyLength);
            int valueLength = member.length(bytes, valueOffset);
            map.put(member.read(key, bytes, keyOffset, keyLength), member.read(value, bytes, valueOffset, valueLength));
            keyOffset = valueOffset + member.size(valueLength);
        }
        return map;
    }

    @Override
    TypeDescriptor describe() {
        return TypeDescriptor.of(
                TypeDescriptor.Kind.MAP,
                "Map",
                TypeDescriptor.Member.ofElement(key),
                TypeDescriptor.Member.ofElement(value));
    }

    @Override
    void collectDefinitions(boolean isDeclared, Set<Object> definitions) {
        key.collectDefinitions(isDeclared, definitions);
        value.collectDefinitions(isDeclared, definitions);
    }

    @Override
    boolean isCanonical() {
        return false;
    }

    @Override
    boolean containsArrays() {
        return key.containsArrays() || value.containsArrays();
    }

    @Override
    Object contentKey(Map<?, ?> map) {
        if (!containsArrays()) {
            return map;
        }
        Map<@Nullable Object, @Nullable Object> keys = new HashMap<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            keys.put(key.memberContentKey(entry.getKey()), value.memberContentKey(entry.getValue()));
        }
        return keys;
    }
}

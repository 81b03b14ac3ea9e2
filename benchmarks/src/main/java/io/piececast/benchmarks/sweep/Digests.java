package io.piececast.benchmarks.sweep;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Probes and checksums of arrays, strings and collections. */
final class Digests {
    private static final int PROBE_COUNT = 16;

    private Digests() {}

    /** Digests the size and 16 evenly spread elements, or what a set or a map has for these keys. */
    @SuppressWarnings("IfChainToSwitch") // Linking a pattern switch would count towards the first broadcast.
    static long probe(Object value, List<?> keys) {
        if (value instanceof Map<?, ?> map) {
            return digestSamples(keys.size(), i -> map.get(keys.get(i))) + map.size();
        } else if (value instanceof Set<?> set) {
            return digestSamples(keys.size(), i -> set.contains(keys.get(i))) + set.size();
        } else if (value instanceof List<?> list) {
            return digestSamples(list.size(), list::get);
        } else if (value instanceof String text) {
            return digestSamples(text.length(), text::charAt);
        }
        return digestSamples(Array.getLength(value), i -> Array.get(value, i));
    }

    /** Digests everything, whatever the order of a set or a map. */
    static long checksum(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .mapToLong(entry -> checksum(entry.getKey()) * (checksum(entry.getValue()) | 1))
                    .sum();
        }
        return value != null && value.getClass().isArray()
                ? Arrays.deepHashCode(new Object[] {value})
                : Objects.hashCode(value);
    }

    private static long digestSamples(int size, IntFunction<@Nullable Object> element) {
        long digest = size;
        for (long probe = 0; probe < PROBE_COUNT; probe++) {
            digest = digest * 1_000_003 + checksum(element.apply((int) ((size - 1) * probe / (PROBE_COUNT - 1))));
        }
        return digest;
    }
}

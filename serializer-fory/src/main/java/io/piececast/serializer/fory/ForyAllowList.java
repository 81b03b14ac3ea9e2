package io.piececast.serializer.fory;

import io.piececast.spi.PlainClass;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.fory.reflect.FieldAccessor;

/** The classes and the instances that Fory copies as the JDK would. */
final class ForyAllowList {
    private static final Set<Class<?>> SCALARS = Set.of(
            String.class,
            Boolean.class,
            Byte.class,
            Character.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class);

    private static final Set<Class<?>> VALUES = Set.of(
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Date.class,
            Instant.class,
            Duration.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class);

    private static final Set<Class<?>> CONTAINERS = Set.of(
            ArrayList.class,
            ArrayDeque.class,
            HashSet.class,
            LinkedHashSet.class,
            HashMap.class,
            LinkedHashMap.class,
            ConcurrentHashMap.class,
            TreeMap.class);

    /** Fory's reader rejects numbers that are much longer than this. */
    private static final int MAX_NUMBER_BITS = 4096;

    private static final int MAX_DECIMAL_SCALE = 1000;
    private static final String UNSUPPORTED_LAYOUT = "unsupported";
    private static final FieldAccessor ACCESS_ORDER = findAccessOrderField();

    private ForyAllowList() {}

    /** Returns whether {@code type} is {@code String} or a boxed primitive. */
    static boolean isScalar(Class<?> type) {
        return SCALARS.contains(type);
    }

    static boolean isContainer(Class<?> type) {
        return CONTAINERS.contains(type);
    }

    static boolean containsClass(Class<?> type) {
        return !describeLayout(type).equals(UNSUPPORTED_LAYOUT);
    }

    /** Only a plain class has a layout; enum constants are written by name. */
    static String describeLayout(Class<?> type) {
        if (type.isArray() || type.isEnum() || VALUES.contains(type) || CONTAINERS.contains(type)) {
            return "";
        }
        return PlainClass.of(type)
                .filter(plain -> plain.fields().stream().noneMatch(ForyAllowList::hasForyAnnotation))
                .map(PlainClass::layout)
                .orElse(UNSUPPORTED_LAYOUT);
    }

    /** Returns whether an instance of an allowed class is allowed too. */
    static boolean containsInstance(Object value) {
        return switch (value) {
            case LinkedHashMap<?, ?> map -> !ACCESS_ORDER.getBoolean(map);
            // The JDK rebuilds a tree without comparing keys, which matters if they can be part of a cycle.
            case TreeMap<?, ?> map ->
                map.comparator() == null
                        && (map.isEmpty() || isScalar(map.firstKey().getClass()));
            case BigInteger integer -> integer.bitLength() <= MAX_NUMBER_BITS;
            case BigDecimal decimal ->
                Math.abs((long) decimal.scale()) <= MAX_DECIMAL_SCALE && containsInstance(decimal.unscaledValue());
            default -> true;
        };
    }

    /** Fory's annotations can skip a field, narrow its type or turn off its reference tracking. */
    private static boolean hasForyAnnotation(Field field) {
        return (Arrays.toString(field.getAnnotations()) + field.getAnnotatedType()).contains("@org.apache.fory.");
    }

    private static FieldAccessor findAccessOrderField() {
        try {
            return FieldAccessor.createAccessor(LinkedHashMap.class.getDeclaredField("accessOrder"));
        } catch (NoSuchFieldException e) {
            throw new LinkageError("LinkedHashMap lacks accessOrder, a field of its serialized form", e);
        }
    }
}

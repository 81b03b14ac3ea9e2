package io.piececast.serializer.fst;

import io.piececast.spi.PlainClass;
import java.io.ObjectStreamClass;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTObjectSerializer;
import org.nustaq.serialization.FSTSerializerRegistry;

/** The classes that FST copies as the JDK would. */
final class SupportedClasses {
    private static final Set<Class<?>> BUILT_IN = Set.of(
            String.class,
            Boolean.class,
            Byte.class,
            Character.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            ArrayList.class,
            LinkedList.class,
            HashMap.class,
            HashSet.class);

    private SupportedClasses() {}

    static boolean contains(Class<?> type) {
        if (type.isArray()) {
            // FST duplicates a nested array that occurs twice.
            return !type.getComponentType().isArray() && areFieldsAccessible(type.getComponentType());
        }
        if (BUILT_IN.contains(type) || type.isEnum()) {
            return areFieldsAccessible(type);
        }
        // FST would run serialization methods against an emulation of the JDK's streams, which differs from the real
        // ones.
        return PlainClass.of(type).isPresent()
                && streamHierarchy(type)
                        .allMatch(level -> !level.getModule().isNamed()
                                && Stream.of(level.getAnnotations()).noneMatch(SupportedClasses::isFstAnnotation));
    }

    /**
     * FST makes the fields of every class in a value accessible, even those of an enum or of an array's component
     * type. Only the required flags count, since a receiver may have fewer others than the origin.
     */
    private static boolean areFieldsAccessible(Class<?> type) {
        return streamHierarchy(type)
                .allMatch(level -> !level.getModule().isNamed()
                        || FstSerializerProvider.PACKAGES.contains(
                                level.getModule().getName() + "/" + level.getPackageName())
                        || Stream.of(level.getDeclaredFields())
                                .allMatch(field -> Modifier.isStatic(field.getModifiers())));
    }

    private static boolean isFstAnnotation(Annotation annotation) {
        return annotation.annotationType().getName().startsWith("org.nustaq.");
    }

    private static Stream<Class<?>> streamHierarchy(Class<?> type) {
        return Stream.<Class<?>>iterate(
                type, level -> level != null && level != Object.class && level != Record.class, Class::getSuperclass);
    }

    /** Returns null to let FST choose. That retains the class in a static map, so it is only for JDK classes. */
    static @Nullable FSTObjectSerializer findSerializer(Class<?> type) {
        if (type.getClassLoader() == null) {
            return null;
        }
        return type.isRecord()
                ? PlainClass.of(type)
                        .<FSTObjectSerializer>map(RecordSerializer::new)
                        .orElse(FSTSerializerRegistry.NULL)
                : FSTSerializerRegistry.NULL;
    }

    /** FST writes fields by position and enum constants by ordinal, so both ends must agree on those. */
    static String describeLayout(Class<?> type) {
        StringBuilder layout = new StringBuilder();
        if (type.isEnum()) {
            Stream.of(type.getEnumConstants())
                    .forEach(constant ->
                            layout.append(((Enum<?>) constant).name()).append(','));
        } else if (!type.isArray() && !BUILT_IN.contains(type)) {
            layout.append(contains(type));
            streamHierarchy(type).forEach(level -> {
                layout.append(ObjectStreamClass.lookupAny(level).getSerialVersionUID());
                for (Field field : level.getDeclaredFields()) {
                    if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                        layout.append(field.getType().descriptorString())
                                .append(field.getName())
                                .append(',');
                    }
                }
            });
        }
        return layout.toString();
    }
}

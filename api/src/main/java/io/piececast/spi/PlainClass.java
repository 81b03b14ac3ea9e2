package io.piececast.spi;

import static java.util.Objects.requireNonNull;

import java.io.Externalizable;
import java.io.InvalidObjectException;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A class whose serialized form is its fields and nothing else, so that a {@link Serializer} may copy those and get what
 * the JDK would. Thread-safe. It references its class, and so pins the class loader.
 */
public final class PlainClass {
    private static final Set<String> HOOK_METHOD_NAMES =
            Set.of("writeObject", "readObject", "readObjectNoData", "writeReplace", "readResolve");

    /** Others may have a hook in the receiver's JDK, though they have none in this one. */
    private static final Set<Class<?>> PLAIN_IN_EVERY_JDK = Set.of(
            Collections.unmodifiableMap(new HashMap<>()).getClass(),
            Collections.unmodifiableSet(new HashSet<>()).getClass(),
            AbstractMap.SimpleEntry.class,
            AbstractMap.SimpleImmutableEntry.class);

    private final Class<?> type;
    private final List<Field> fields;
    private final String layout;
    private final boolean accessible;
    private final @Nullable Constructor<?> canonicalConstructor;
    private final int[] parameterIndexByField;

    private PlainClass(Class<?> type) throws ReflectiveOperationException {
        List<Field> serialFields = new ArrayList<>();
        StringJoiner layoutJoiner = new StringJoiner(", ", type.isRecord() ? "record, " : "", "");
        collectFields(type, serialFields, layoutJoiner);
        this.type = type;
        this.fields = List.copyOf(serialFields);
        this.layout = layoutJoiner.toString();
        this.accessible = !belongsToJdk(type) && fields.stream().allMatch(Field::trySetAccessible);
        List<RecordComponent> components = type.isRecord() ? List.of(type.getRecordComponents()) : List.of();
        List<String> names = components.stream().map(RecordComponent::getName).toList();
        this.parameterIndexByField =
                fields.stream().map(Field::getName).mapToInt(names::indexOf).toArray();
        this.canonicalConstructor = type.isRecord()
                ? type.getDeclaredConstructor(
                        components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new))
                : null;
    }

    /** Returns an empty result for a class that only the JDK can serialize faithfully. */
    public static Optional<PlainClass> of(Class<?> type) {
        try {
            PlainClass plain = isPlain(type) ? new PlainClass(type) : null;
            boolean isInaccessibleRecord = plain != null
                    && plain.canonicalConstructor != null
                    && !(plain.accessible && plain.canonicalConstructor.trySetAccessible());
            return isInaccessibleRecord ? Optional.empty() : Optional.ofNullable(plain);
        } catch (ReflectiveOperationException | NoClassDefFoundError e) {
            // Its methods name a missing class. The JDK decides whether that matters.
            return Optional.empty();
        }
    }

    /** Returns the class. */
    public Class<?> type() {
        return type;
    }

    /** Returns the fields in the order in which the JDK writes them. */
    public List<Field> fields() {
        return fields;
    }

    /** Returns the version and the fields of each class of the hierarchy. Both ends must have the same. */
    public String layout() {
        return layout;
    }

    /** Returns whether {@link #fields} are accessible. Those of a record always are. */
    public boolean isOpen() {
        return accessible;
    }

    /**
     * Runs a record's canonical constructor. Both arrays are borrowed, and indexed like {@link #fields}: a primitive
     * field's {@link #bits} are in {@code primitives}, and any other field's value is in {@code references}.
     *
     * @throws InvalidObjectException if that throws
     */
    public Object newRecord(long[] primitives, @Nullable Object[] references) throws InvalidObjectException {
        @Nullable Object[] arguments = new Object[fields.size()];
        for (int i = 0; i < arguments.length; i++) {
            Class<?> fieldType = fields.get(i).getType();
            arguments[parameterIndexByField[i]] =
                    fieldType.isPrimitive() ? box(fieldType, primitives[i]) : references[i];
        }
        try {
            return requireNonNull(canonicalConstructor, "type is not a record").newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            InvalidObjectException invalid = new InvalidObjectException(type.getName() + ": " + cause);
            invalid.initCause(cause);
            throw invalid;
        }
    }

    /** Returns an accessible primitive field's value as a number that {@link #box} converts back. */
    public static long bits(Field field, Object owner) throws IllegalAccessException {
        Class<?> primitiveType = field.getType();
        if (primitiveType == double.class) {
            return Double.doubleToLongBits(field.getDouble(owner));
        } else if (primitiveType == float.class) {
            return Float.floatToIntBits(field.getFloat(owner));
        } else if (primitiveType == boolean.class) {
            return field.getBoolean(owner) ? 1 : 0;
        }
        return field.getLong(owner);
    }

    /** Returns the value of a primitive type for a result of {@link #bits}. */
    public static Object box(Class<?> primitiveType, long bits) {
        if (primitiveType == long.class) {
            return bits;
        } else if (primitiveType == int.class) {
            return (int) bits;
        } else if (primitiveType == double.class) {
            return Double.longBitsToDouble(bits);
        } else if (primitiveType == float.class) {
            return Float.intBitsToFloat((int) bits);
        } else if (primitiveType == boolean.class) {
            return bits != 0;
        } else if (primitiveType == short.class) {
            return (short) bits;
        } else if (primitiveType == char.class) {
            return (char) bits;
        }
        return (byte) bits;
    }

    private static boolean isPlain(Class<?> type) {
        if (PLAIN_IN_EVERY_JDK.contains(type)) {
            return true;
        }
        if (!Serializable.class.isAssignableFrom(type)
                || Externalizable.class.isAssignableFrom(type)
                || Modifier.isAbstract(type.getModifiers())
                || Proxy.isProxyClass(type)
                || type.isHidden()) {
            return false;
        }
        for (Class<?> declaringClass = type;
                declaringClass != Object.class && declaringClass != Record.class;
                declaringClass = declaringClass.getSuperclass()) {
            // A superclass that is not serializable has a constructor to run, which is left to the JDK.
            if (!Serializable.class.isAssignableFrom(declaringClass)
                    || belongsToJdk(declaringClass)
                    || hasHooks(declaringClass)) {
                return false;
            }
        }
        return true;
    }

    private static boolean belongsToJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    private static boolean hasHooks(Class<?> type) {
        return Stream.of(type.getDeclaredMethods()).map(Method::getName).anyMatch(HOOK_METHOD_NAMES::contains)
                || Stream.of(type.getDeclaredFields()).map(Field::getName).anyMatch("serialPersistentFields"::equals);
    }

    private static void collectFields(Class<?> declaringClass, List<Field> fields, StringJoiner layout)
            throws NoSuchFieldException {
        ObjectStreamClass descriptor = ObjectStreamClass.lookup(declaringClass);
        if (descriptor == null) {
            return;
        }
        collectFields(declaringClass.getSuperclass(), fields, layout);
        layout.add(declaringClass.getName() + " version " + descriptor.getSerialVersionUID());
        for (ObjectStreamField field : descriptor.getFields()) {
            fields.add(declaringClass.getDeclaredField(field.getName()));
            layout.add(field.getType().getTypeName() + " " + field.getName());
        }
    }
}

package io.piececast.core.serializer;

import io.piececast.spi.PlainClass;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds rows whose class is the same here as at the origin. */
final class ReflectiveRowBuilder implements RowBuilder {
    private static final int FIRST_JAVA_THAT_PROTECTS_FINALS = 26;

    private final PlainClass plain;
    private final Field[] fields;
    private final @Nullable Constructor<?> serializationConstructor;

    private ReflectiveRowBuilder(PlainClass plain, @Nullable Constructor<?> serializationConstructor) {
        this.plain = plain;
        this.fields = plain.fields().toArray(Field[]::new);
        this.serializationConstructor = serializationConstructor;
    }

    /** Returns nothing if only the JDK can build them. */
    static Optional<RowBuilder> of(PlainClass plain) {
        if (plain.type().isRecord()) {
            return Optional.of(new ReflectiveRowBuilder(plain, null));
        }
        boolean finalsAreProtected = Runtime.version().feature() >= FIRST_JAVA_THAT_PROTECTS_FINALS
                && plain.fields().stream().anyMatch(field -> Modifier.isFinal(field.getModifiers()));
        return plain.isOpen() && !finalsAreProtected
                ? findSerializationConstructor(plain.type())
                        .map(serializationConstructor -> new ReflectiveRowBuilder(plain, serializationConstructor))
                : Optional.empty();
    }

    @Override
    public Object build(long[] primitives, @Nullable Object[] references) throws IOException {
        if (serializationConstructor == null) {
            return plain.newRecord(primitives, references);
        }
        try {
            Object row = serializationConstructor.newInstance();
            for (int i = 0; i < fields.length; i++) {
                setField(fields[i], row, primitives[i], references[i]);
            }
            return row;
        } catch (ReflectiveOperationException e) {
            throw new IOException("Cannot build a " + plain.type().getName(), e);
        }
    }

    /** Avoids boxing the common types, since garbage triggers a collection that copies every row built so far. */
    private static void setField(Field field, Object row, long bits, @Nullable Object reference)
            throws IllegalAccessException {
        Class<?> type = field.getType();
        if (type == long.class) {
            field.setLong(row, bits);
        } else if (type == int.class) {
            field.setInt(row, (int) bits);
        } else if (type == double.class) {
            field.setDouble(row, Double.longBitsToDouble(bits));
        } else {
            field.set(row, type.isPrimitive() ? PlainClass.box(type, bits) : reference);
        }
    }

    /** Returns the constructor that the JDK's streams use. Reflective, since javac warns about ReflectionFactory. */
    private static Optional<Constructor<?>> findSerializationConstructor(Class<?> type) {
        try {
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            return Optional.ofNullable((Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class)
                    .invoke(factory.getMethod("getReflectionFactory").invoke(null), type));
        } catch (ReflectiveOperationException _) {
            return Optional.empty();
        }
    }
}

package io.piececast.core.serializer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.core.format.BulkOutput;
import io.piececast.spi.PlainClass;
import io.piececast.spi.support.HeapLimit;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the instances of one {@link PlainClass} whose fields hold nothing but primitives and {@linkplain LeafTypes leaves}. A
 * row is its primitives, and then its references as the next elements of the value.
 */
final class RowWriter {
    private final PlainClass plain;
    private final Field[] primitives;
    private final byte[] primitiveWidths;
    private final Field[] references;
    private final int index;
    private boolean descriptorWritten;

    RowWriter(PlainClass plain, int index) {
        this.plain = plain;
        this.index = index;
        this.primitives = plain.fields().stream()
                .filter(field -> field.getType().isPrimitive())
                .toArray(Field[]::new);
        this.references = plain.fields().stream()
                .filter(field -> !field.getType().isPrimitive())
                .toArray(Field[]::new);
        this.primitiveWidths = getWidths(List.of(primitives));
    }

    Class<?> getType() {
        return plain.type();
    }

    int getReferenceCount() {
        return references.length;
    }

    @Nullable
    Object getReference(Object row, int index) throws IllegalAccessException {
        return references[index].get(row);
    }

    /** Writes the class's index, its descriptor if this is its first row, and the primitives. */
    void write(Object row, BulkOutput out) throws IOException, IllegalAccessException {
        out.writeVarInt(index);
        if (!descriptorWritten) {
            descriptorWritten = true;
            out.writeLengthPrefixed(JavaSerializer.toJdkBytes(ObjectStreamClass.lookup(plain.type())));
            out.writeLengthPrefixed(plain.layout().getBytes(UTF_8));
            out.writeLengthPrefixed(getWidths(plain.fields()));
        }
        for (int i = 0; i < primitives.length; i++) {
            out.writeBits(PlainClass.bits(primitives[i], row), primitiveWidths[i]);
        }
    }

    /** Returns the width of each field in bytes, with 0 for a reference. */
    private static byte[] getWidths(List<Field> fields) {
        byte[] widths = new byte[fields.size()];
        for (int i = 0; i < widths.length; i++) {
            Class<?> type = fields.get(i).getType();
            widths[i] = (byte) (type.isPrimitive() ? HeapLimit.getElementBytes(type) : 0);
        }
        return widths;
    }
}

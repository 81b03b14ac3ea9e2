package io.piececast.core.serializer;

import io.piececast.core.format.BulkInput;
import io.piececast.spi.PlainClass;
import java.io.IOException;
import java.io.ObjectInputFilter;
import org.jspecify.annotations.Nullable;

/** Reads what one {@link RowWriter} wrote. Not thread-safe. */
final class RowReader {
    /** Reads the next element, which must be a leaf. */
    interface LeafReader {
        @Nullable
        Object readLeaf() throws IOException, ClassNotFoundException;
    }

    private final BulkInput in;
    private final byte[] widths;
    private final ObjectStreamRowBuilder jdkBuilder;
    private final RowBuilder builder;
    private final long[] primitives;
    private final @Nullable Object[] references;

    /** Reads the class, which the JDK resolves, validates and passes to the filter. */
    RowReader(BulkInput in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        byte[] descriptor = in.readLengthPrefixed();
        String layout = in.readUtf8(in.readVarInt());
        this.in = in;
        this.widths = in.readLengthPrefixed();
        this.jdkBuilder = new ObjectStreamRowBuilder(descriptor, widths, loader, filter);
        this.builder = jdkBuilder
                .findClass()
                .flatMap(PlainClass::of)
                .filter(plain -> plain.layout().equals(layout))
                .flatMap(ReflectiveRowBuilder::of)
                .orElse(jdkBuilder);
        this.primitives = new long[widths.length];
        this.references = new Object[widths.length];
    }

    @Nullable
    Object read(LeafReader leaves) throws IOException, ClassNotFoundException {
        for (int i = 0; i < widths.length; i++) {
            if (widths[i] > 0) {
                primitives[i] = in.readBits(widths[i]);
            }
        }
        boolean hasMissingEnum = false;
        for (int i = 0; i < widths.length; i++) {
            if (widths[i] == 0) {
                references[i] = leaves.readLeaf();
                hasMissingEnum |= references[i] instanceof MissingEnum;
            }
        }
        return (hasMissingEnum ? jdkBuilder : builder).build(primitives, references);
    }
}

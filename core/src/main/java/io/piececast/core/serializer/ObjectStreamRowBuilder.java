package io.piececast.core.serializer;

import io.piececast.spi.support.ClassLoaderObjectInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamConstants;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one class descriptor with the JDK, and then re-encodes each row in the JDK's format and reads that. So a class
 * that differs from the origin's is read by the JDK's rules, with its local serialization methods.
 */
final class ObjectStreamRowBuilder extends ClassLoaderObjectInputStream implements RowBuilder {
    private static final int STREAM_HEADER_BYTES = 4;

    /** Holds only the bytes of the next object. */
    private static final class RefillableInput extends ByteArrayInputStream {
        RefillableInput(byte[] first) {
            super(first);
        }

        void refill(byte[] bytes, int length) {
            buf = bytes;
            pos = 0;
            count = length;
        }
    }

    private final RefillableInput input;
    private final byte[] widths;
    private ByteBuffer row;

    /** The fields whose {@link MissingEnum} the JDK has already been given. Had it failed, no further row would be read. */
    private final BitSet discardedFields = new BitSet();

    /** Each has an empty string as its placeholder in the stream, and so keeps its identity. */
    private final Deque<Object> leaves = new ArrayDeque<>();

    private final @Nullable Class<?> type;
    private boolean skipNextFilterCheck;

    ObjectStreamRowBuilder(byte[] descriptor, byte[] widths, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        this(new RefillableInput(descriptor), widths, loader, filter);
    }

    private ObjectStreamRowBuilder(
            RefillableInput input, byte[] widths, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        super(input, loader);
        this.input = input;
        this.widths = widths;
        this.row = ByteBuffer.allocate(Long.BYTES * (1 + widths.length));
        if (filter != null) {
            applyFilter(info -> consumeSkipFlag() ? ObjectInputFilter.Status.UNDECIDED : filter.checkInput(info));
        }
        this.type = ((ObjectStreamClass) readObject()).forClass();
        enableResolveObject(true);
    }

    /** Returns nothing if the class is missing, which the first row then reports. */
    Optional<Class<?>> findClass() {
        return Optional.ofNullable(type);
    }

    @Override
    public @Nullable Object build(long[] primitives, @Nullable Object[] references)
            throws IOException, ClassNotFoundException {
        row.clear().put(TC_OBJECT).put(TC_REFERENCE).putInt(ObjectStreamConstants.baseWireHandle);
        for (int i = 0; i < widths.length; i++) {
            Object leaf = references[i];
            if (widths[i] > 0) {
                for (int shift = Byte.SIZE * (widths[i] - 1); shift >= 0; shift -= Byte.SIZE) {
                    row.put((byte) (primitives[i] >>> shift));
                }
            } else if (leaf instanceof MissingEnum missing && !discardedFields.get(i)) {
                discardedFields.set(i);
                appendObject(missing.serialForm());
            } else if (leaf == null || leaf instanceof MissingEnum) {
                row.put(TC_NULL);
            } else {
                row.put(TC_STRING).putShort((short) 0);
                leaves.add(leaf);
            }
        }
        input.refill(row.array(), row.position());
        return readObject();
    }

    private void appendObject(byte[] stream) {
        row = ByteBuffer.allocate(row.capacity() + stream.length)
                .put(row.flip())
                .put(stream, STREAM_HEADER_BYTES, stream.length - STREAM_HEADER_BYTES);
    }

    @Override
    protected @Nullable Object resolveObject(@Nullable Object object) {
        skipNextFilterCheck = !leaves.isEmpty();
        return skipNextFilterCheck ? leaves.remove() : object;
    }

    /** The stream filters each replacement object, but a leaf has passed the filter already. */
    private boolean consumeSkipFlag() {
        boolean skip = skipNextFilterCheck;
        skipNextFilterCheck = false;
        return skip;
    }
}

package io.piececast.serializer.fst;

import io.piececast.spi.support.FallbackSerializer.EncodedValue;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTClazzInfo;
import org.nustaq.serialization.FSTConfiguration;
import org.nustaq.serialization.FSTObjectOutput;

/** FST's encoder for one value, which stops at the first object that FST might not copy exactly. */
final class ValidatingOutput extends FSTObjectOutput {
    /** FST doubles one array, and its arithmetic overflows well before 2 GiB. */
    private static final int MAX_BYTES = 512 << 20;

    private static final int MAX_DEPTH = 400;

    private static final class UnsupportedValueException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Set<Class<?>> classes = new LinkedHashSet<>();
    private final Set<Object> recordsInProgress = Collections.newSetFromMap(new IdentityHashMap<>());
    private int depth;

    ValidatingOutput(FSTConfiguration configuration) {
        super(configuration);
    }

    /** Returns null if the value is not supported. */
    @Nullable
    EncodedValue tryEncode(@Nullable Object value) throws IOException {
        try {
            writeObject(value);
            return new EncodedValue(classes, ByteBuffer.wrap(getBuffer(), 0, getWritten()));
        } catch (UnsupportedValueException _) {
            return null;
        } finally {
            // This thread-local would retain the last classes that were written.
            refsLocal.remove();
        }
    }

    @Override
    protected @Nullable FSTClazzInfo writeObjectWithContext(
            FSTClazzInfo.FSTFieldInfo field, @Nullable Object value, @Nullable FSTClazzInfo knownInfo)
            throws IOException {
        if (getWritten() + getMaxShallowBytes(value) > MAX_BYTES) {
            throw new UnsupportedValueException();
        }
        if (value == null) {
            return super.writeObjectWithContext(field, null, knownInfo);
        }
        Class<?> type = value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
        boolean isRecord = value instanceof Record;
        if ((classes.add(type) && !SupportedClasses.contains(type))
                || ++depth > MAX_DEPTH
                || (isRecord && !recordsInProgress.add(value))) {
            throw new UnsupportedValueException();
        }
        FSTClazzInfo info = super.writeObjectWithContext(field, value, knownInfo);
        depth--;
        if (isRecord) {
            recordsInProgress.remove(value);
        }
        return info;
    }

    private static long getMaxShallowBytes(@Nullable Object value) {
        return switch (value) {
            case null -> 0;
            case String text -> 3L * text.length();
            case byte[] bytes -> bytes.length;
            default -> value.getClass().isArray() ? (long) Long.BYTES * Array.getLength(value) : 0;
        };
    }
}

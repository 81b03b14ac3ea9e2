package io.piececast.serializer.fory;

import io.piececast.serializer.fory.ValidatingSerializer.ReferenceVisitor;
import io.piececast.spi.support.FilterChecker;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import org.apache.fory.memory.MemoryBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Applies a deserialization filter to Fory's reader. An object is checked before it is created. Boxed primitives and
 * primitive arrays are checked afterwards: creating them runs no user code, and Fory bounds an array by its input.
 */
final class ReadValidator implements ObjectValidator, ReferenceVisitor {
    private final MemoryBuffer buffer;
    private final Set<Class<?>> classes;
    private final FilterChecker checker;
    private int depth;

    /** Objects that {@link #enterObject} has counted, and that {@link #visit} must not count again. */
    private long unvisitedCount;

    ReadValidator(MemoryBuffer buffer, Set<Class<?>> classes, @Nullable ObjectInputFilter filter) {
        this.buffer = buffer;
        this.classes = classes;
        this.checker = new FilterChecker(filter, buffer::readerIndex);
    }

    @Override
    public void checkClass(Class<?> type) throws InvalidClassException {
        if (!classes.contains(type) || !ForyAllowList.containsClass(type)) {
            throw new InvalidClassException(type.getName(), "not in the value's class table or on the allow-list");
        }
    }

    @Override
    public void enterObject(ValidatingSerializer serializer, @Nullable Object value) throws IOException {
        depth++;
        unvisitedCount++;
        checker.countReference();
        checker.checkClass(serializer.getType(), depth);
        if (serializer.isSizePrefixed()) {
            int start = buffer.readerIndex();
            int size = buffer.readVarUInt32Small7();
            buffer.readerIndex(start);
            checker.checkSize(serializer.getType(), size, depth);
        }
    }

    @Override
    public void exitObject(ValidatingSerializer serializer, Object value) throws IOException {
        if (checker.hasFilter()) {
            switch (value) {
                case BigInteger integer -> checkMagnitude(integer, depth + 1);
                case BigDecimal decimal -> checkMagnitude(decimal.unscaledValue(), depth + 2);
                default -> {
                    if (value.getClass().isArray() && !serializer.isSizePrefixed()) {
                        checker.checkSize(value.getClass(), Array.getLength(value), depth);
                    }
                    serializer.visitReferences(value, this);
                }
            }
        }
        depth--;
    }

    @Override
    public void visit(@Nullable Object reference) throws InvalidClassException {
        if (unvisitedCount > 0) {
            unvisitedCount--;
        } else {
            checker.countReference();
        }
        if (reference == null || reference instanceof String) {
            return;
        }
        if (ForyAllowList.isScalar(reference.getClass())) {
            checker.checkClass(reference.getClass(), depth + 1);
        } else {
            checker.checkLimits(depth + 1);
        }
    }

    /** The JDK serializes a number's magnitude as a nested byte[]. */
    private void checkMagnitude(BigInteger integer, int arrayDepth) throws InvalidClassException {
        checker.checkSize(byte[].class, Math.ceilDiv(integer.abs().bitLength(), Byte.SIZE), arrayDepth);
    }
}

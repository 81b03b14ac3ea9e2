package io.piececast.serializer.fory;

import static java.util.Objects.requireNonNull;

import io.piececast.serializer.fory.ValidatingSerializer.ReferenceVisitor;
import io.piececast.spi.support.HeapLimit;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.fory.exception.ForyException;
import org.apache.fory.memory.MemoryBuffer;
import org.jspecify.annotations.Nullable;

/** Stops Fory's writer at the first object that it might not copy exactly, and collects the value's classes. */
final class WriteValidator implements ObjectValidator, ReferenceVisitor {
    /** Low enough for a reader with the default stack size. */
    static final int MAX_DEPTH = 400;

    /** Fory's buffer is one array that doubles, whereas the fallback streams. */
    private static final long MAX_BYTES =
            Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 6);

    private final MemoryBuffer buffer;
    private final ReferenceTracking tracking;
    private final SharingDetector sharing = new SharingDetector();
    private final Set<Class<?>> classes = new LinkedHashSet<>();

    /** The objects that are being written, from the root down. */
    private final @Nullable Object[] path = new Object[MAX_DEPTH];

    private int depth;
    private long estimatedBytes;

    WriteValidator(MemoryBuffer buffer, ReferenceTracking tracking) {
        this.buffer = buffer;
        this.tracking = tracking;
    }

    Set<Class<?>> getClasses() {
        return classes;
    }

    /** Returns a higher level than the writer's if the value has shared references that it does not track. */
    ReferenceTracking getRequiredTracking() {
        ReferenceTracking required = sharing.getRequiredTracking();
        return required.compareTo(tracking) > 0 ? required : tracking;
    }

    @Override
    public void checkClass(Class<?> type) {
        require(ForyAllowList.containsClass(type), "the class is not on the allow-list");
        classes.add(type);
    }

    @Override
    public void enterObject(ValidatingSerializer serializer, @Nullable Object value) throws IOException {
        require(ForyAllowList.containsInstance(requireNonNull(value)), "the instance is not on the allow-list");
        require(depth < MAX_DEPTH, "depth exceeds MAX_DEPTH");
        path[depth++] = value;
        estimatedBytes = buffer.writerIndex();
        Class<?> componentType = value.getClass().getComponentType();
        if (componentType != null && componentType.isPrimitive()) {
            addBytes((long) Array.getLength(value) * HeapLimit.getElementBytes(componentType));
        } else {
            serializer.visitReferences(value, this);
            require(getRequiredTracking() == tracking, "a shared reference is not tracked");
        }
    }

    @Override
    public void exitObject(ValidatingSerializer serializer, Object value) {
        depth--;
    }

    @Override
    public void visit(@Nullable Object reference) {
        if (reference instanceof String text) {
            addBytes(text.length() + 1L);
            if (tracking != ReferenceTracking.ALL) {
                sharing.addString(text);
            }
            return;
        }
        addBytes(Integer.BYTES);
        if (tracking == ReferenceTracking.NONE) {
            if (reference != null && !(reference instanceof Enum) && !ForyAllowList.isScalar(reference.getClass())) {
                sharing.add(reference);
            }
        } else if (reference instanceof Record) {
            // A reference to a record under construction reads as null, and Fory's field order decides which one is.
            for (int i = 0; i < depth; i++) {
                require(path[i] != reference, "a record is part of a cycle");
            }
        }
    }

    private void addBytes(long byteCount) {
        estimatedBytes += byteCount;
        require(estimatedBytes <= MAX_BYTES, "estimatedBytes exceeds MAX_BYTES");
    }

    private static void require(boolean condition, String reason) {
        if (!condition) {
            throw new ForyException(reason);
        }
    }
}

package io.piececast.core.serializer;

import io.piececast.spi.PlainClass;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** The classes of one value's rows. Not thread-safe. */
final class RowWriterRegistry {
    /** Reflecting on a class takes as long as the JDK needs for about this many rows. */
    static final int ELEMENTS_PER_CLASS = 2000;

    private final IdentityHashMap<Class<?>, RowWriter> writers = new IdentityHashMap<>();
    private final long maxClassCount;
    private @Nullable RowWriter lastWriter;

    RowWriterRegistry(long elements) {
        this.maxClassCount = elements / ELEMENTS_PER_CLASS;
    }

    /** Returns null if the object is not a row, or its class is not {@linkplain #register registered}. */
    @Nullable
    RowWriter findWriter(Object element) {
        RowWriter writer = lastWriter;
        if (writer != null && writer.getType() != element.getClass()) {
            writer = writers.size() == 1 ? null : writers.get(element.getClass());
        }
        return writer;
    }

    /** Returns null if the class's instances must be written by the JDK. */
    @Nullable
    RowWriter register(Class<?> type) {
        PlainClass plain = writers.size() < maxClassCount
                ? PlainClass.of(type).filter(PlainClass::isOpen).orElse(null)
                : null;
        if (plain == null) {
            return null;
        }
        lastWriter = new RowWriter(plain, writers.size());
        writers.put(type, lastWriter);
        return lastWriter;
    }
}

package io.piececast.core.serializer;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Builds the rows of one class from the values of their fields. Not thread-safe. */
interface RowBuilder {
    /** The arrays are borrowed. Both are indexed by field, in the JDK's order; a field's value is in one of them. */
    @Nullable
    Object build(long[] primitives, @Nullable Object[] references) throws IOException, ClassNotFoundException;
}

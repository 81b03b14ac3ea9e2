package io.piececast.serializer.fory;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Observes each object that Fory writes or reads for one value, and stops it by throwing. Fory handles nulls, strings,
 * boxed primitives and back references inline, so those appear only as references of another object. Not thread-safe.
 */
interface ObjectValidator {
    /** Called before the first instance of {@code type}, and before Fory inspects the class. */
    void checkClass(Class<?> type) throws IOException;

    /** Called before an instance is written, or with a null {@code value} before one is read. */
    void enterObject(ValidatingSerializer serializer, @Nullable Object value) throws IOException;

    /** Called after {@code value} and everything that it refers to have been written or read. */
    void exitObject(ValidatingSerializer serializer, Object value) throws IOException;
}

package io.piececast.tasks;

import io.piececast.Broadcast;
import io.piececast.SerializationException;
import io.piececast.config.Units;
import io.piececast.runtime.concurrent.LargeStack;
import io.piececast.runtime.diagnostics.SerializationDiagnostic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A serialized value on the driver. Holding it keeps alive the broadcasts whose handles are among its bytes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SerializedValue(byte[] bytes, List<Broadcast<?>> handles, List<Accumulator<?>> accumulators) {
    static final SerializedValue EMPTY = new SerializedValue(new byte[0], List.of(), List.of());

    /** Serializes {@code value}, or throws a {@link SerializationException} that begins with {@code errorPrefix}. */
    static SerializedValue of(Object value, String errorPrefix) {
        return ofSlice(value, value, errorPrefix);
    }

    /** As {@link #of}, but the path to an unserializable object starts at {@code root}. */
    static SerializedValue ofSlice(Object slice, Object root, String errorPrefix) {
        try {
            return LargeStack.WRITE.callWithFallback(() -> serialize(slice));
        } catch (JavaSerialization.SizeLimitException e) {
            throw new SerializationException(
                    errorPrefix + ": it is larger than " + Units.formatSize(JavaSerialization.MAX_BYTES)
                            + ". Use more partitions, and cluster.broadcast() for large values.");
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw newSerializationException(errorPrefix, root, e);
        }
    }

    private static SerializedValue serialize(Object value) throws IOException {
        List<Broadcast<?>> handles = new ArrayList<>();
        List<Accumulator<?>> accumulators = new ArrayList<>();
        byte[] bytes = JavaSerialization.write(value, JavaSerialization.MAX_BYTES, object -> {
            if (object instanceof Broadcast<?> handle) {
                handles.add(handle);
            } else if (object instanceof Accumulator<?> accumulator) {
                accumulators.add(accumulator);
            }
        });
        return new SerializedValue(bytes, handles, accumulators);
    }

    static SerializationException newSerializationException(
            String errorPrefix, @Nullable Object value, Throwable failure) {
        if (failure instanceof StackOverflowError) {
            return new SerializationException(
                    errorPrefix + ": its objects are linked too deeply for Java serialization."
                            + " Hold them in a list or an array.");
        }
        return new SerializationException(
                errorPrefix + ": " + SerializationDiagnostic.describe(value).orElseGet(failure::toString), failure);
    }

    /**
     * Returns the serialized handle of {@code closureBroadcast}, which keeps this value's handles and accumulators reachable.
     */
    SerializedValue withClosureBroadcast(Broadcast<byte[]> closureBroadcast) {
        List<Broadcast<?>> allHandles = new ArrayList<>(handles);
        allHandles.add(closureBroadcast);
        return new SerializedValue(of(closureBroadcast, "Cannot send a handle").bytes, allHandles, accumulators);
    }

    /** Throws on the driver if a broadcast is destroyed, since a worker may not have been notified yet. */
    void requireLiveBroadcasts() {
        for (Broadcast<?> handle : handles) {
            if (!handle.isValid()) {
                var _ = handle.value(); // Throws, with the call site of destroy().
            }
        }
    }
}

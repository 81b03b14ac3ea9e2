package io.piececast.serializer.fory;

import io.piececast.SerializationException;
import io.piececast.spi.PluginContext;
import io.piececast.spi.support.FallbackSerializer;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.util.Set;
import org.apache.fory.Fory;
import org.apache.fory.exception.ForyException;
import org.apache.fory.memory.MemoryBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a value with Fory's native Java format, preceded by two flags for its {@link ReferenceTracking}.
 * A Fory instance retains every class that it has seen, so each call creates its own.
 */
final class ForySerializer extends FallbackSerializer {
    private static final int INITIAL_BUFFER_BYTES = 512;

    ForySerializer(PluginContext context) {
        super("fory", context);
        // Initializes Fory's classes, so that a JVM that cannot run them fails in open().
        tryEncode(null);
    }

    @Override
    protected @Nullable EncodedValue tryEncode(@Nullable Object value) {
        return tryEncode(value, ReferenceTracking.NONE);
    }

    private static @Nullable EncodedValue tryEncode(@Nullable Object value, ReferenceTracking tracking) {
        MemoryBuffer buffer = MemoryBuffer.newHeapBuffer(INITIAL_BUFFER_BYTES);
        boolean trackObjects = tracking != ReferenceTracking.NONE;
        boolean trackStrings = tracking == ReferenceTracking.ALL;
        buffer.writeBoolean(trackObjects);
        buffer.writeBoolean(trackStrings);
        WriteValidator validator = new WriteValidator(buffer, tracking);
        try {
            validator.visit(value);
            createFory(Fory.class.getClassLoader(), trackObjects, trackStrings, validator)
                    .serialize(buffer, value);
        } catch (ForyException _) {
            // Fory's own failures fall back too, such as for a List<String> that holds an Integer.
            return validator.getRequiredTracking() == tracking
                    ? null
                    : tryEncode(value, validator.getRequiredTracking());
        }
        return new EncodedValue(
                validator.getClasses(), ByteBuffer.wrap(buffer.getHeapMemory(), 0, buffer.writerIndex()));
    }

    @Override
    protected @Nullable Object decode(
            byte[] bytes, Set<Class<?>> classes, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException {
        MemoryBuffer buffer = MemoryBuffer.fromByteArray(bytes);
        if (bytes.length < 2) {
            throw new StreamCorruptedException(
                    "The fory encoding has " + bytes.length + " bytes, less than its 2 flags");
        }
        boolean trackObjects = buffer.readBoolean();
        boolean trackStrings = buffer.readBoolean();
        ReadValidator validator = new ReadValidator(buffer, classes, filter);
        Object value;
        try {
            value = createFory(loader, trackObjects, trackStrings, validator).deserialize(buffer);
        } catch (ForyException e) {
            throw unwrapFailure(e);
        }
        validator.visit(value);
        return value;
    }

    @Override
    protected String describeLayout(Class<?> type) {
        return ForyAllowList.describeLayout(type);
    }

    private static Fory createFory(
            ClassLoader loader, boolean trackObjects, boolean trackStrings, ObjectValidator validator) {
        Fory fory = Fory.builder()
                .withXlang(false)
                .withCompatible(false)
                // Generated serializers take hundreds of milliseconds to compile, and retain the class loader.
                .withCodegen(false)
                .withRefTracking(trackObjects)
                .ignoreStringRef(!trackStrings)
                .ignoreTimeRef(false)
                .serializeEnumByName(true)
                .registerGuavaTypes(false)
                // ValidatingSerializer replaces registration.
                .requireClassRegistration(false)
                // Fory counts up to two levels for each object.
                .withMaxDepth(2 * WriteValidator.MAX_DEPTH + 2)
                // ReadValidator applies the filter's limits and the heap's in place of these.
                .withMaxGraphMemoryBytes(Long.MAX_VALUE)
                .withMaxUnbackedContainerItems(Integer.MAX_VALUE)
                .withClassLoader(loader)
                .build();
        ValidatingSerializer.install(fory, validator);
        return fory;
    }

    /** Fory wraps every failure in an exception whose message lists all the objects that were read. */
    private static IOException unwrapFailure(ForyException wrapper) {
        Throwable cause = wrapper.getCause() == null ? wrapper : wrapper.getCause();
        return switch (cause) {
            case IOException failure -> failure;
            case SerializationException failure -> throw failure;
            case Error error -> throw error;
            default -> {
                IOException corrupt =
                        new StreamCorruptedException("The fory serializer cannot decode a value: " + cause);
                corrupt.initCause(cause);
                yield corrupt;
            }
        };
    }
}

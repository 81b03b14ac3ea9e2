package io.piececast.serializer.fst;

import io.piececast.ConfigException;
import io.piececast.spi.PluginContext;
import io.piececast.spi.support.FallbackSerializer;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.nustaq.serialization.FSTClazzInfo;
import org.nustaq.serialization.FSTConfiguration;

/** Encodes a value with FST. A configuration retains every class that it has seen, so each call creates its own. */
final class FstSerializer extends FallbackSerializer {
    static {
        // These static caches retain class loaders, and one reverses a class's fields at each use, so that two JVMs
        // can disagree on their order.
        FSTClazzInfo.BufferFieldMeta = false;
        FSTClazzInfo.BufferConstructorMeta = false;
    }

    FstSerializer(PluginContext context) {
        super("fst", context);
        try {
            createConfiguration();
        } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
            // Only the first attempt in a JVM gets the initializer's error.
            if (e.getCause() instanceof ClassNotFoundException) {
                throw e;
            }
            throw new ConfigException(
                    "The fst serializer cannot start (" + e.getCause() + "). It needs sun.misc.Unsafe: start the JVM"
                            + " with --sun-misc-unsafe-memory-access=allow, or set piececast.serializer to java or fory.",
                    e);
        }
    }

    @Override
    protected @Nullable EncodedValue tryEncode(@Nullable Object value) throws IOException {
        return new ValidatingOutput(createConfiguration()).tryEncode(value);
    }

    @Override
    protected @Nullable Object decode(
            byte[] bytes, Set<Class<?>> classes, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        FSTConfiguration configuration = createConfiguration();
        configuration.setClassLoader(loader);
        return new FilteringInput(configuration, classes, filter).decode(bytes);
    }

    @Override
    protected String describeLayout(Class<?> type) {
        return SupportedClasses.describeLayout(type);
    }

    private static FSTConfiguration createConfiguration() {
        FSTConfiguration configuration = FSTConfiguration.createDefaultConfiguration();
        configuration.getCLInfoRegistry().setIgnoreAnnotations(true);
        configuration.getCLInfoRegistry().setSerializerRegistryDelegate(SupportedClasses::findSerializer);
        return configuration;
    }
}

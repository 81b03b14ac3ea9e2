package io.piececast.serializer.fory;

import io.piececast.ConfigException;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;
import org.apache.fory.Fory;

/** Provides the {@code fory} serializer, the fast choice for large collections of plain objects. */
public final class ForySerializerProvider implements SerializerProvider {
    @Override
    public String name() {
        return "fory";
    }

    /** Throws a {@link ConfigException} that names the flag to add if this JVM denies Fory access to fields. */
    @Override
    public Serializer create(PluginContext context) {
        // Fory would detect this too, but prints a stack trace, and its classes then stay unusable.
        Module fory = Fory.class.getModule();
        if ("deny".equals(System.getProperty("sun.misc.unsafe.memory.access"))
                && !Object.class.getModule().isOpen("java.lang.invoke", fory)) {
            throw new ConfigException("Under --sun-misc-unsafe-memory-access=deny, the fory serializer needs the JVM"
                    + " flag --add-opens=java.base/java.lang.invoke="
                    + (fory.isNamed() ? fory.getName() : "ALL-UNNAMED")
                    + ". Add it on the origin and on every receiver, or set piececast.serializer=java at the origin.");
        }
        try {
            return new ForySerializer(context);
        } catch (ExceptionInInitializerError e) {
            // Fory's own message names the JVM flag that it lacks.
            throw new ConfigException("The fory serializer cannot start: " + e.getCause(), e);
        }
    }
}

package io.piececast.core.serializer;

import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;

/** The serializer {@code java}: the JDK's own, which accepts any serializable value and streams it. */
public final class JavaSerializerProvider implements SerializerProvider {
    @Override
    public String name() {
        return "java";
    }

    @Override
    public Serializer create(PluginContext context) {
        return new JavaSerializer();
    }
}

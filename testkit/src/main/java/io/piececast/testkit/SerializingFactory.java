package io.piececast.testkit;

import io.piececast.BroadcastId;
import io.piececast.FetchException;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.ValueCell;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A factory that serializes each value and sends it nowhere, which is enough to create real handles. */
final class SerializingFactory implements FactoryProvider, BroadcastFactory {
    private final Serializer serializer;

    SerializingFactory(Serializer serializer) {
        this.serializer = serializer;
    }

    @Override
    public String name() {
        return "serializing";
    }

    @Override
    public BroadcastFactory create(PluginContext context) {
        return this;
    }

    @Override
    public byte[] publish(BroadcastId id, @Nullable Object value, String callSite) {
        try {
            serializer.write(value, OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new byte[0];
    }

    @Override
    public ValueCell open(Locator locator) {
        throw new FetchException("SerializingFactory stores no value.");
    }

    @Override
    public boolean isValid(Locator locator) {
        return true;
    }

    @Override
    public void unpersist(Locator locator, boolean blocking) {}

    @Override
    public void destroy(Locator locator, boolean blocking, String callSite) {}

    @Override
    public void close() {}
}

package io.piececast.spi;

import io.piececast.config.ConfigKey;
import java.util.List;

/**
 * One of the six kinds of plugin.
 *
 * @param <T> its SPI
 */
public final class PluginKind<T> {
    /** The value of {@code piececast.format} and {@code piececast.codec} that selects a plugin for each value. */
    public static final String AUTO = "auto";

    public static final PluginKind<BroadcastFactory> FACTORY = new PluginKind<>("factory", FactoryProvider.class);
    public static final PluginKind<Transport> TRANSPORT = new PluginKind<>("transport", TransportProvider.class);
    public static final PluginKind<CompressionCodec> CODEC = new PluginKind<>("codec", CodecProvider.class);
    public static final PluginKind<Serializer> SERIALIZER = new PluginKind<>("serializer", SerializerProvider.class);
    public static final PluginKind<BlockStore> STORE = new PluginKind<>("store", StoreProvider.class);
    public static final PluginKind<ValueFormat> FORMAT = new PluginKind<>("format", FormatProvider.class);

    private final String name;
    private final Class<? extends Provider<T>> service;
    private final ConfigKey<String> key;

    private PluginKind(String name, Class<? extends Provider<T>> service) {
        this.name = name;
        this.service = service;
        this.key = ConfigKey.ofName("piececast." + name);
    }

    /** Returns all kinds. */
    public static List<PluginKind<?>> values() {
        return List.of(FACTORY, TRANSPORT, CODEC, SERIALIZER, STORE, FORMAT);
    }

    /** Returns the key that selects a plugin of this kind. A manager's {@code Config} supplies its default. */
    public ConfigKey<String> key() {
        return key;
    }

    /** Returns the service type under which providers of this kind are listed. */
    public Class<? extends Provider<T>> service() {
        return service;
    }

    /** Returns the kind's name, such as {@code codec}. */
    @Override
    public String toString() {
        return name;
    }
}

package io.piececast.runtime.plugin;

import static java.util.Objects.requireNonNull;

import io.piececast.config.ConfigKey;
import io.piececast.spi.PluginKind;
import java.util.Map;

/**
 * Piececast's own plugins of one kind.
 *
 * @param key the kind's key, with its default and description
 * @param modulesByName the module of each plugin, so that an error can name the artifact to add
 */
record StandardPlugins(ConfigKey<String> key, Map<String, String> modulesByName) {
    /** The only factory that is known to use a plugin of every kind. */
    static final String DEFAULT_FACTORY = "torrent";

    /** The codec that does not compress. */
    static final String NO_CODEC = "none";

    /** The format that only calls the serializer. */
    static final String OBJECT_FORMAT = "object";

    private static final Map<PluginKind<?>, StandardPlugins> BY_KIND = Map.ofEntries(
            declare(
                    PluginKind.FACTORY,
                    DEFAULT_FACTORY,
                    "How values are distributed.",
                    Map.of(DEFAULT_FACTORY, "core")),
            declare(
                    PluginKind.TRANSPORT,
                    "netty",
                    "The transport of the broadcasts that this manager publishes.",
                    Map.of("netty", "transport-netty", "aeron", "transport-aeron")),
            declare(
                    PluginKind.CODEC,
                    PluginKind.AUTO,
                    "What compresses each piece. auto takes zstd for other hosts, and lz4 on one host or on links past about 3 Gbit/s.",
                    Map.of("lz4", "codec-lz4", "zstd", "codec-zstd")),
            declare(
                    PluginKind.SERIALIZER,
                    "java",
                    "What turns objects into bytes.",
                    Map.of("java", "core", "fst", "serializer-fst", "fory", "serializer-fory")),
            declare(PluginKind.STORE, "offheap", "Where pieces are stored.", Map.of("offheap", "storage-offheap")),
            declare(
                    PluginKind.FORMAT,
                    PluginKind.AUTO,
                    "The byte layout of values. auto takes the best installed format that accepts each value.",
                    Map.of("array", "core", "files", "files", "table", "table")));

    static StandardPlugins of(PluginKind<?> kind) {
        return requireNonNull(BY_KIND.get(kind));
    }

    private static Map.Entry<PluginKind<?>, StandardPlugins> declare(
            PluginKind<?> kind, String defaultName, String description, Map<String, String> modulesByName) {
        return Map.entry(
                kind, new StandardPlugins(kind.key().defaultValue(defaultName).doc(description), modulesByName));
    }
}

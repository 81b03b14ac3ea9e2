package io.piececast.examples.plugins;

import io.piececast.config.ConfigKey;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.SafetyKeys;
import java.nio.file.Path;
import java.util.List;

/** Provides the factory {@code directory}. */
public final class DirectoryFactoryProvider implements FactoryProvider {
    private static final ConfigKey<Path> DIRECTORY = ConfigKey.ofPath("piececast.factory.directory.path")
            .doc("A directory that the origin and all receivers share, and that nobody else can read or write.");

    @Override
    public String name() {
        return "directory";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        // The context's serializer enforces these two. PLAINTEXT is absent, since values are written unencrypted.
        return List.of(DIRECTORY, SafetyKeys.ALLOWED_CLASSES, SafetyKeys.VALUE_MAX_SIZE);
    }

    @Override
    public BroadcastFactory create(PluginContext context) {
        return new DirectoryFactory(context.config().get(DIRECTORY), context);
    }
}

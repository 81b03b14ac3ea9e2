package io.piececast.testkit;

import io.piececast.runtime.config.ConfigSources;
import io.piececast.runtime.plugin.PluginCatalog;
import io.piececast.runtime.plugin.PluginContainer;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Provider;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

/**
 * Creates plugins as managers do, each in its own context, and closes them all. Not thread-safe.
 *
 * <p>Without {@code piececast-core} on the class path, a factory's context has minimal substitutes for the serializer
 * {@code java} and the format {@code files}, which copies one regular file.
 */
public final class PluginRig implements AutoCloseable {
    private final Deque<PluginContainer> containers = new ArrayDeque<>();

    /** Returns a new instance of the provider's plugin. Only {@code settings} apply, and not those of the process. */
    public <T> T create(PluginKind<T> kind, Provider<T> provider, Properties settings) {
        return open(kind, provider, settings).plugin(kind);
    }

    /** Returns a new context in which the provider's plugin is the configured one of its kind. */
    public <T> PluginContext open(PluginKind<T> kind, Provider<T> provider, Properties settings) {
        return openContainer(kind, provider, settings).getContext();
    }

    /** As {@link #open}, for a caller that closes the plugins early. */
    <T> PluginContainer openContainer(PluginKind<T> kind, Provider<T> provider, Properties settings) {
        ClassLoader loader = provider.getClass().getClassLoader();
        Properties allSettings = new Properties();
        allSettings.putAll(settings);
        List<Provider<?>> providers = new ArrayList<>(List.of(provider));
        if (kind == PluginKind.FACTORY) {
            PluginCatalog installed = PluginCatalog.discover(loader, List.of());
            if (!installed.isInstalled(PluginKind.SERIALIZER, "java")) {
                providers.add(new JdkSerializer());
            }
            if (!installed.isInstalled(PluginKind.FORMAT, "files")) {
                providers.add(new SingleFileFormat());
            }
        } else {
            // The default factory would require a plugin of every kind on the class path.
            Provider<?> unusedFactory = new SerializingFactory(new JdkSerializer());
            providers.add(unusedFactory);
            allSettings.setProperty(PluginKind.FACTORY.key().name(), unusedFactory.name());
        }
        allSettings.setProperty(kind.key().name(), provider.name());
        containers.addFirst(PluginContainer.open(
                PluginCatalog.discover(loader, providers),
                ConfigSources.none().withCode(allSettings),
                UUID.randomUUID()));
        return containers.getFirst();
    }

    /** Closes the plugins, the newest first. */
    @Override
    public void close() {
        while (!containers.isEmpty()) {
            containers.removeFirst().close();
        }
    }
}

package io.piececast.runtime.manager;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastManager;
import io.piececast.PluginProvider;
import io.piececast.runtime.config.ConfigSources;
import io.piececast.runtime.plugin.PluginCatalog;
import io.piececast.runtime.plugin.PluginContainer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Collects a manager's settings and plugins. Not thread-safe. */
final class ManagerBuilder implements BroadcastManager.Builder {
    private final Properties properties = new Properties();
    private final List<PluginProvider> providers = new ArrayList<>();
    private @Nullable Path file;
    private @Nullable ClassLoader classLoader;

    @Override
    public ManagerBuilder file(Path file) {
        this.file = requireNonNull(file);
        return this;
    }

    @Override
    public ManagerBuilder properties(Properties added) {
        // stringPropertyNames() includes the defaults, and putAll includes the values that are not strings.
        added.stringPropertyNames().forEach(name -> set(name, added.getProperty(name, "")));
        properties.putAll(added);
        return this;
    }

    @Override
    public ManagerBuilder set(String key, String value) {
        properties.setProperty(key, value);
        return this;
    }

    @Override
    public ManagerBuilder plugin(PluginProvider provider) {
        providers.add(requireNonNull(provider));
        return this;
    }

    @Override
    public ManagerBuilder classLoader(ClassLoader loader) {
        this.classLoader = requireNonNull(loader);
        return this;
    }

    @Override
    public DefaultBroadcastManager open() {
        return open(UUID.randomUUID());
    }

    DefaultBroadcastManager open(UUID managerId) {
        ClassLoader loader = classLoader != null ? classLoader : getDefaultClassLoader();
        PluginCatalog catalog = PluginCatalog.discover(loader, providers);
        ConfigSources sources = ConfigSources.ofProcess(file, loader).withCode(properties);
        return DefaultBroadcastManager.open(PluginContainer.open(catalog, sources, managerId), loader);
    }

    @Override
    public BroadcastManager openAsDefault() {
        DefaultBroadcastManager manager = open();
        ManagerRegistry.setDefaultManager(manager);
        return manager;
    }

    /** Returns the context loader, unless it cannot see Piececast, as on a pool thread in a container. */
    private static ClassLoader getDefaultClassLoader() {
        ClassLoader ownLoader = ManagerBuilder.class.getClassLoader();
        ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
        return CallerClassLoader.delegatesTo(contextLoader, ownLoader) ? contextLoader : ownLoader;
    }
}

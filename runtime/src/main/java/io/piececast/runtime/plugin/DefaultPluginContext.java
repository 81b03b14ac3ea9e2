package io.piececast.runtime.plugin;

import io.piececast.BroadcastListener;
import io.piececast.config.Config;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.SafetyKeys;
import io.piececast.spi.Serializer;
import java.io.ObjectInputFilter;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A view of a {@link PluginContainer} that cannot close it. */
final class DefaultPluginContext implements PluginContext {
    private final PluginContainer container;

    /** A factory's context enforces the {@link FormatAllowList}, and wraps serializers in {@link FormatSerializer}. */
    private final boolean isForFactory;

    DefaultPluginContext(PluginContainer container, boolean isForFactory) {
        this.container = container;
        this.isForFactory = isForFactory;
    }

    ManagerServices getServices() {
        return container;
    }

    @Override
    public Config config() {
        return container.getConfig();
    }

    @Override
    public UUID managerId() {
        return container.getManagerId();
    }

    @Override
    public BroadcastListener events() {
        return container.getListeners();
    }

    @Override
    public <T> T plugin(PluginKind<T> kind) {
        return plugin(kind, kind == PluginKind.CODEC ? codecFor(Long.MAX_VALUE) : config().get(kind.key()));
    }

    @Override
    @SuppressWarnings("unchecked") // T is Serializer for this kind.
    public <T> T plugin(PluginKind<T> kind, String name) {
        if (isForFactory && kind == PluginKind.FORMAT) {
            FormatAllowList.checkAllowed(config(), name);
        }
        return isForFactory && kind == PluginKind.SERIALIZER
                ? (T) new FormatSerializer(container, getObjectSerializer(name))
                : container.getPlugin(kind, name);
    }

    @Override
    public String codecFor(long bytesPerSecond) {
        return container.getCodecSelector().selectCodec(bytesPerSecond);
    }

    @Override
    public String formatFor(@Nullable Object value) {
        return container.getFormatSelector().selectFormat(value);
    }

    @Override
    public Serializer getObjectSerializer(String name) {
        return container.getPlugin(PluginKind.SERIALIZER, name);
    }

    @Override
    public @Nullable ObjectInputFilter createClassFilter() {
        // The same call as in ObjectInputStream's constructor, so that a filter factory (JEP 415) binds every
        // serializer.
        ObjectInputFilter jvmFilter = ObjectInputFilter.Config.getSerialFilterFactory()
                .apply(null, ObjectInputFilter.Config.getSerialFilter());
        Optional<String> patterns = config().find(SafetyKeys.ALLOWED_CLASSES);
        if (patterns.isEmpty()) {
            return jvmFilter;
        }
        // The JDK's collections check their internal arrays under these two names.
        ObjectInputFilter allowList =
                ObjectInputFilter.Config.createFilter(patterns.get() + ";java.lang.Object;java.util.Map$Entry;!*");
        return ObjectInputFilter.merge(allowList, jvmFilter);
    }
}

package io.piececast.files;

import io.piececast.config.ConfigKey;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The format {@code files}, which carries what {@code broadcastFile} is given. */
public final class FilesFormatProvider implements FormatProvider {
    /** Whether links that point outside a directory are replaced by their targets. */
    public static final ConfigKey<Boolean> FOLLOW_LINKS = ConfigKey.ofBoolean("piececast.files.follow.links")
            .defaultValue(false)
            .doc(
                    "Whether a link that points outside a broadcast directory is replaced by its target. Otherwise it is rejected.");

    private final @Nullable ExtractionTarget target;

    /** Creates the provider that managers discover. Received files are read-only copies in the store. */
    public FilesFormatProvider() {
        this.target = null;
    }

    /**
     * Creates a provider that extracts each received broadcast through {@code target} as it arrives, with no copy in the
     * store. Pass it to {@code BroadcastManager.Builder.plugin}. It extracts each version of a feed in the same way.
     */
    public FilesFormatProvider(ExtractionTarget target) {
        this.target = Objects.requireNonNull(target);
    }

    @Override
    public String name() {
        return "files";
    }

    @Override
    public List<ConfigKey<?>> keys() {
        return List.of(FOLLOW_LINKS);
    }

    @Override
    public ValueFormat create(PluginContext context) {
        FilesFormat format = new FilesFormat(context.config());
        return target == null ? format : new DirectExtractionFormat(format, target);
    }
}

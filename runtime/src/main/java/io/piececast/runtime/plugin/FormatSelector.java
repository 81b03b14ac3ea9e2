package io.piececast.runtime.plugin;

import io.piececast.FeedChange;
import io.piececast.SerializationException;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Provider;
import io.piececast.spi.SourceFile;
import io.piececast.spi.ValueFormat;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resolves {@code piececast.format} for a value. The first automatic selection creates every format. Thread-safe. */
final class FormatSelector {
    private record FormatCandidate(String name, ValueFormat format) {}

    private final PluginContainer container;
    private volatile @Nullable List<FormatCandidate> highestPriorityFirst;

    FormatSelector(PluginContainer container) {
        this.container = container;
    }

    /** Implements {@link PluginContext#formatFor}. */
    String selectFormat(@Nullable Object value) {
        String configuredName = container.getConfig().get(PluginKind.FORMAT.key());
        // The configured format applies to the user's objects. A file or a change always needs its own format.
        if (configuredName.equals(PluginKind.AUTO) || value instanceof SourceFile || value instanceof FeedChange) {
            for (FormatCandidate candidate : getCandidates()) {
                if (candidate.format().accepts(value)) {
                    return candidate.name();
                }
            }
        } else if (container.getPlugin(PluginKind.FORMAT, configuredName).accepts(value)) {
            return configuredName;
        }
        throw new SerializationException("The format '" + configuredName + "' does not accept "
                + (value == null ? "null" : value.getClass().getTypeName()) + ". Set " + PluginKind.FORMAT.key()
                + " to auto or object.");
    }

    private List<FormatCandidate> getCandidates() {
        List<FormatCandidate> candidates = highestPriorityFirst;
        if (candidates == null) {
            candidates = new ArrayList<>();
            for (Provider<?> provider : container.getCatalog().providers(PluginKind.FORMAT)) {
                candidates.add(
                        new FormatCandidate(provider.name(), container.getPlugin(PluginKind.FORMAT, provider.name())));
            }
            candidates.sort((first, second) ->
                    Integer.compare(second.format().priority(), first.format().priority()));
            highestPriorityFirst = candidates;
        }
        return candidates;
    }
}

package io.piececast.runtime.plugin;

import static java.util.Objects.requireNonNull;

import io.piececast.ConfigException;
import io.piececast.spi.CodecProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Provider;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Resolves {@code piececast.codec} for a link. Thread-safe. */
final class CodecSelector {
    private record CodecCandidate(String name, long maxBytesPerSecond) {}

    private final PluginContainer container;
    private final AtomicReference<@Nullable List<CodecCandidate>> strongestFirst = new AtomicReference<>();

    CodecSelector(PluginContainer container) {
        this.container = container;
    }

    /** Implements {@link PluginContext#codecFor}. */
    String selectCodec(long bytesPerSecond) {
        String configuredName = container.getConfig().get(PluginKind.CODEC.key());
        if (!configuredName.equals(PluginKind.AUTO)) {
            return configuredName;
        }
        if (strongestFirst.get() == null) {
            strongestFirst.compareAndSet(null, listCandidates());
        }
        List<CodecCandidate> candidates = requireNonNull(strongestFirst.get());
        for (CodecCandidate candidate : List.copyOf(candidates)) {
            try {
                if (candidate.maxBytesPerSecond() >= bytesPerSecond) {
                    container.getPlugin(PluginKind.CODEC, candidate.name());
                    return candidate.name();
                }
            } catch (ConfigException e) {
                if (candidates.remove(candidate)) {
                    logSkipped(candidate.name(), e);
                }
            }
        }
        return StandardPlugins.NO_CODEC;
    }

    private List<CodecCandidate> listCandidates() {
        List<CodecCandidate> candidates = new ArrayList<>();
        for (Provider<?> provider : container.getCatalog().providers(PluginKind.CODEC)) {
            try {
                long maxBytesPerSecond = ((CodecProvider) provider).paysUpTo();
                if (maxBytesPerSecond > 0) {
                    candidates.add(new CodecCandidate(provider.name(), maxBytesPerSecond));
                }
            } catch (LinkageError e) {
                // A provider whose library is absent may fail only here.
                logSkipped(provider.name(), e);
            }
        }
        candidates.sort(Comparator.comparingLong(CodecCandidate::maxBytesPerSecond));
        return new CopyOnWriteArrayList<>(candidates);
    }

    private static void logSkipped(String name, Throwable cause) {
        System.getLogger("io.piececast")
                .log(System.Logger.Level.INFO, "piececast.codec=auto skips " + name + ": " + cause);
    }
}

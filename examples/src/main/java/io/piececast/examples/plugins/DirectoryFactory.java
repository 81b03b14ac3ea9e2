package io.piececast.examples.plugins;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.SerializationException;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginContext;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Serializer;
import io.piececast.spi.ValueCell;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Broadcasts through a shared file system. Each broadcast has up to three files: the value, a generation that
 * {@code unpersist} changes, and a permanent tombstone with the call site of {@code destroy}. A receiver drops its copy
 * at its next read.
 */
final class DirectoryFactory implements BroadcastFactory {
    private record CacheKey(BroadcastId id, ClassLoader loader) {}

    private record CacheEntry(String generation, CompletableFuture<@Nullable Object> value) {
        boolean isUsable(String currentGeneration) {
            return generation.equals(currentGeneration) && !value.isCompletedExceptionally();
        }
    }

    private final Path root;
    private final PluginContext context;
    private final Set<BroadcastId> publishedIds = ConcurrentHashMap.newKeySet();
    private final Map<CacheKey, CacheEntry> cache = new ConcurrentHashMap<>();
    private final ExecutorService loaderThreads = Executors.newCachedThreadPool(new DaemonThreads("directory"));

    DirectoryFactory(Path root, PluginContext context) {
        this.root = root;
        this.context = context;
    }

    @Override
    public byte[] publish(BroadcastId id, @Nullable Object value, String callSite) {
        try {
            Files.createDirectories(root);
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(resolveFile(id, "value")))) {
                context.plugin(PluginKind.SERIALIZER).write(value, out);
            }
        } catch (IOException | RuntimeException e) {
            deleteFiles(id);
            throw e instanceof BroadcastException failure
                    ? failure
                    : new SerializationException("Cannot write broadcast " + id + " to " + root + ": " + e, e);
        }
        publishedIds.add(id);
        // These bytes are stored in the handle, so that a receiver reads with the origin's serializer.
        return context.config().get(PluginKind.SERIALIZER.key()).getBytes(UTF_8);
    }

    @Override
    public ValueCell open(Locator locator) {
        return new ValueCell() {
            @Override
            public CompletableFuture<@Nullable Object> load(ClassLoader loader) {
                return loadValue(locator, loader, loaderThreads);
            }

            // A caller in a static initializer blocks every other thread that uses its class, so it reads the value
            // itself.
            @Override
            public @Nullable Object awaitValue(ClassLoader loader) throws InterruptedException, ExecutionException {
                return loadValue(locator, loader, Runnable::run).get();
            }
        };
    }

    @Override
    public boolean isValid(Locator locator) {
        return !Files.exists(resolveFile(locator.id(), "destroyed"));
    }

    @Override
    public void unpersist(Locator locator, boolean blocking) {
        checkNotDestroyed(locator.id());
        writeMarker(locator.id(), "generation", UUID.randomUUID().toString());
    }

    @Override
    public void destroy(Locator locator, boolean blocking, String callSite) {
        checkNotDestroyed(locator.id());
        deleteBroadcast(locator.id(), callSite);
    }

    @Override
    public void close() {
        loaderThreads.shutdownNow();
        cache.clear();
        for (BroadcastId id : publishedIds) {
            if (readMarker(id, "destroyed").isEmpty()) {
                deleteBroadcast(id, "its manager's close()");
            }
        }
    }

    /** Concurrent callers may each read the file. All of them get the instance of the first that finishes. */
    private CompletableFuture<@Nullable Object> loadValue(Locator locator, ClassLoader loader, Executor executor) {
        try {
            checkNotDestroyed(locator.id());
            String generation = readMarker(locator.id(), "generation").orElse("");
            CompletableFuture<@Nullable Object> value = cache.compute(
                            new CacheKey(locator.id(), loader),
                            (_, entry) -> entry != null && entry.isUsable(generation)
                                    ? entry
                                    : new CacheEntry(generation, new CompletableFuture<>()))
                    .value();
            return value.isDone() ? value : value.completeAsync(() -> readValue(locator, loader), executor);
        } catch (BroadcastException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private @Nullable Object readValue(Locator locator, ClassLoader loader) {
        Serializer serializer = context.plugin(PluginKind.SERIALIZER, new String(locator.details(), UTF_8));
        try (InputStream in = new BufferedInputStream(Files.newInputStream(resolveFile(locator.id(), "value")))) {
            return serializer.read(in, loader, null);
        } catch (IOException | ClassNotFoundException e) {
            checkNotDestroyed(locator.id());
            throw new SerializationException("Cannot read broadcast " + locator + " from " + root + ": " + e, e);
        }
    }

    private void checkNotDestroyed(BroadcastId id) {
        Optional<String> destroyedAt = readMarker(id, "destroyed");
        if (destroyedAt.isPresent()) {
            cache.keySet().removeIf(key -> key.id().equals(id));
            throw new BroadcastDestroyedException(id.number(), destroyedAt.get());
        }
    }

    private void deleteBroadcast(BroadcastId id, String callSite) {
        writeMarker(id, "destroyed", callSite);
        publishedIds.remove(id);
        deleteFiles(id);
    }

    private void deleteFiles(BroadcastId id) {
        try {
            Files.deleteIfExists(resolveFile(id, "value"));
            Files.deleteIfExists(resolveFile(id, "generation"));
        } catch (IOException e) {
            throw new BroadcastException("Cannot delete broadcast " + id + " from " + root, e);
        }
    }

    private Optional<String> readMarker(BroadcastId id, String suffix) {
        try {
            return Files.exists(resolveFile(id, suffix))
                    ? Optional.of(Files.readString(resolveFile(id, suffix)))
                    : Optional.empty();
        } catch (IOException e) {
            throw new BroadcastException("Cannot read " + resolveFile(id, suffix), e);
        }
    }

    private void writeMarker(BroadcastId id, String suffix, String text) {
        try {
            Files.writeString(resolveFile(id, suffix), text);
        } catch (IOException e) {
            throw new BroadcastException("Cannot write " + resolveFile(id, suffix), e);
        }
    }

    private Path resolveFile(BroadcastId id, String suffix) {
        return root.resolve(id.manager() + "-" + id.number() + "." + suffix);
    }
}

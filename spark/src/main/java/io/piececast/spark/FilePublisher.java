package io.piececast.spark;

import io.piececast.Broadcast;
import io.piececast.BroadcastInfo;
import io.piececast.Lifetime;
import io.piececast.spark.PluginMessage.FileOffer;
import io.piececast.spark.PluginMessage.FileStatus;
import io.piececast.spi.DaemonThreads;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.server.StreamManager;
import org.apache.spark.rpc.RpcEnv;
import org.jspecify.annotations.Nullable;

/**
 * Broadcasts the large files of the driver's file server, each when an executor first requests it. Stock Spark serves what
 * a file holds at the time of a request, so a file that has changed is published again. Thread-safe.
 */
final class FilePublisher implements AutoCloseable {
    /** Spark gives no notice when a session's files are removed, so a broadcast ends by disuse. */
    static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    /** Guarded by the publisher's lock. */
    private static final class Publication {
        PluginMessage reply = FileStatus.PENDING;
        long lastRequestNanos;
    }

    private final String serverUrl;
    private final StreamManager fileServer;
    private final SparkBroadcastService service;
    private final Duration idleTimeout;
    private final Map<FileVersion, Publication> publications = new HashMap<>();
    private final ScheduledExecutorService executor =
            Executors.newSingleThreadScheduledExecutor(new DaemonThreads("spark-files"));

    /** @throws ClassCastException if Spark's file server is of an unknown kind */
    FilePublisher(RpcEnv rpcEnv, SparkBroadcastService service, Duration idleTimeout) {
        this.serverUrl = rpcEnv.address().toSparkURL() + "/";
        this.fileServer = (StreamManager) rpcEnv.fileServer();
        this.service = service;
        this.idleTimeout = idleTimeout;
    }

    /** Returns the file that stock Spark would serve for {@code url}, if there is one of at least the minimum size. */
    Optional<FileVersion> findLargeFile(String url) {
        try {
            if (url.startsWith(serverUrl)
                    && fileServer.openStream(URI.create(url).getPath()) instanceof FileSegmentManagedBuffer buffer
                    && buffer.size() >= service.minSize()) {
                return Optional.of(FileVersion.read(buffer.getFile().toPath()));
            }
            return Optional.empty();
        } catch (IOException | RuntimeException _) {
            // The stock request fails in the same way, and gives the job Spark's own error.
            return Optional.empty();
        }
    }

    /** Returns the reply to an executor's request, without waiting for the file to be read. */
    PluginMessage requestFile(String url) {
        return findLargeFile(url).map(this::requestVersion).orElse(FileStatus.USE_STOCK);
    }

    /** Stops a read in progress. The manager destroys the broadcasts when it closes. */
    @Override
    public void close() {
        synchronized (this) {
            executor.shutdownNow();
        }
        try {
            var _ = executor.awaitTermination(CLOSE_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized PluginMessage requestVersion(FileVersion file) {
        if (executor.isShutdown()) {
            return FileStatus.USE_STOCK;
        }
        Publication publication = publications.get(file);
        if (publication == null) {
            Publication created = new Publication();
            executor.execute(() -> publish(file, created));
            publications.put(file, created);
            publication = created;
        }
        publication.lastRequestNanos = System.nanoTime();
        return publication.reply;
    }

    private void publish(FileVersion file, Publication publication) {
        long startNanos = System.nanoTime();
        String name = String.valueOf(file.path().getFileName());
        Broadcast<?> handle = null;
        PluginMessage reply = FileStatus.USE_STOCK;
        try {
            handle = service.manager().broadcast(file, Lifetime.UNTIL_DESTROYED, "Spark's file " + name);
            BroadcastInfo info = handle.info().orElseThrow();
            service.statistics().setDescription(info.id(), file.path().toString());
            TransferLog.logPublished("File " + name, info, System.nanoTime() - startNanos);
            reply = new FileOffer(service.createDescriptor(handle, info, false));
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!executor.isShutdown()) {
                PluginLog.warn("File " + name + " falls back to stock Spark: " + e);
            }
        } finally {
            synchronized (this) {
                publication.reply = reply;
                scheduleExpiry(file, publication, handle);
            }
        }
    }

    private synchronized void scheduleExpiry(FileVersion file, Publication publication, @Nullable Broadcast<?> handle) {
        if (!executor.isShutdown()) {
            var _ = executor.schedule(
                    () -> expireIfIdle(file, publication, handle), idleTimeout.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private void expireIfIdle(FileVersion file, Publication publication, @Nullable Broadcast<?> handle) {
        boolean isBeingFetched = handle != null
                && handle.info()
                        .filter(info -> info.finished() < info.receivers())
                        .isPresent()
                && file.isCurrent();
        synchronized (this) {
            if (isBeingFetched || System.nanoTime() - publication.lastRequestNanos < idleTimeout.toNanos()) {
                scheduleExpiry(file, publication, handle);
                return;
            }
            publications.remove(file);
        }
        if (handle != null) {
            handle.destroy();
        }
    }
}

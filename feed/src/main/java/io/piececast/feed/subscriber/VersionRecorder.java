package io.piececast.feed.subscriber;

import static io.piececast.feed.support.FeedExecutors.LOG;
import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import io.piececast.feed.state.ChangeStream;
import io.piececast.feed.support.CoalescingTask;
import io.piececast.feed.support.FeedExecutors;
import io.piececast.spi.support.RefCounted;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Saves a subscriber's good versions in the background, and skips those that are replaced before their turn. Its one
 * release saves the last, and so may block. Thread-safe.
 */
final class VersionRecorder extends RefCounted {
    private static final Duration RETRY_DELAY = Duration.ofMillis(200);

    private final SubscriberState state;
    private final FeedExecutors executors;
    private final ClassLoader classLoader;
    private final CoalescingTask saveTask;
    private final ChangeBuffer changes = new ChangeBuffer();

    /** Held during a save. Guards {@link #isFailing}, and is taken before this object's monitor. */
    private final Object saveLock = new Object();

    private boolean isFailing;
    private @Nullable LoadedVersion pending;
    private @Nullable Future<?> retry;
    private long highestVersion;
    private boolean isClosed;

    VersionRecorder(SubscriberState state, FeedExecutors executors, ClassLoader classLoader) {
        this.state = state;
        this.executors = executors;
        this.classLoader = classLoader;
        this.saveTask = new CoalescingTask(executors, this::savePending);
    }

    /** As {@link SubscriberState#restoreVersion}. */
    Optional<LoadedVersion> restoreVersion() {
        Optional<LoadedVersion> restored = state.restoreVersion();
        synchronized (this) {
            highestVersion = Math.max(
                    highestVersion, restored.map(LoadedVersion::version).orElse(0L));
        }
        return restored;
    }

    /** Takes over the stream of a change that a fetch has applied. */
    void recordChange(ChangeStream change) {
        changes.add(change);
    }

    /** Schedules the save of {@code loaded}, which is borrowed. Does not block. */
    synchronized void recordVersion(LoadedVersion loaded) {
        if (isClosed || loaded.version() <= highestVersion) {
            return;
        }
        highestVersion = loaded.version();
        if (pending != null) {
            executors.runCleanup(pending::release);
        }
        loaded.retain();
        pending = loaded;
        saveTask.requestRun(classLoader);
    }

    @Override
    protected void free() {
        synchronized (this) {
            isClosed = true;
            if (retry != null) {
                retry.cancel(false);
            }
        }
        savePending();
        changes.close();
    }

    private void savePending() {
        synchronized (saveLock) {
            LoadedVersion loaded = takePending();
            if (loaded == null) {
                return;
            }
            UUID contentId = loaded.content().getId();
            List<ChangeStream> applied = changes.removeUpTo(contentId);
            if (trySave(loaded, ChangeBuffer.selectPath(applied, contentId))) {
                ChangeBuffer.closeStreams(applied);
            } else {
                changes.putBack(applied);
                scheduleRetry(loaded);
            }
            loaded.release();
        }
    }

    /** Returns false if another subscriber holds the lock. A failure is not retried before the next version. */
    private boolean trySave(LoadedVersion loaded, List<ChangeStream> path) {
        try {
            if (!state.trySaveVersion(loaded, path)) {
                return false;
            }
            isFailing = false;
        } catch (IOException | RuntimeException | Error e) {
            LOG.log(
                    isFailing ? DEBUG : WARNING,
                    "Version " + loaded.version() + " of a feed was not stored in " + state.getPath() + ": " + e);
            isFailing = true;
        }
        return true;
    }

    private synchronized @Nullable LoadedVersion takePending() {
        LoadedVersion taken = pending;
        pending = null;
        return taken;
    }

    private synchronized void scheduleRetry(LoadedVersion loaded) {
        if (pending == null && !isClosed) {
            loaded.retain();
            pending = loaded;
            retry = executors.schedule(RETRY_DELAY, () -> saveTask.requestRun(classLoader));
        }
    }
}

package io.piececast.feed.subscriber;

import io.piececast.FeedPin;
import io.piececast.feed.support.FeedExecutors;
import io.piececast.spi.support.RefCounted;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What a {@link FeedView} returns for one version: the content's value, or a set-up function's result. Thread-safe. */
final class ViewVersion extends RefCounted {
    private final DeferredCleanups cleanups;
    private final LoadedVersion loaded;
    private final Object input;
    private final Object value;
    private final boolean usesPaths;
    private volatile boolean wasReadWithoutPin;

    /**
     * Retains the content, and owns {@code value} if that is not {@code input}.
     *
     * @param input the result of the content's {@code createReaderValue()}
     */
    ViewVersion(DeferredCleanups cleanups, LoadedVersion loaded, Object input, Object value) {
        this.cleanups = cleanups;
        this.loaded = loaded;
        this.input = input;
        this.value = value;
        // Read once, because a format's code must not run under the protocol lock.
        this.usesPaths = loaded.content().usesPaths();
        loaded.content().retain();
    }

    /** Returns whether freeing it invalidates the value, and the garbage collector cannot tell when that is safe. */
    boolean needsThreadHold() {
        return needsClosing() || (usesPaths && !(input instanceof Path));
    }

    boolean wasReadWithoutPin() {
        return wasReadWithoutPin;
    }

    LoadedVersion getLoadedVersion() {
        return loaded;
    }

    /** Returns the value, or null if this version has been freed. */
    @Nullable
    Object tryReadWithoutPin() {
        if (!wasReadWithoutPin) {
            // Hold a reference while setting the flag, so that free() sees it.
            if (!tryRetain()) {
                return null;
            }
            loaded.content().markReadWithoutPin();
            wasReadWithoutPin = true;
            release();
        }
        return value;
    }

    /** Returns null if this version has been freed. */
    @Nullable
    FeedPin<Object> tryPin() {
        return tryRetain() ? new VersionPin() : null;
    }

    @Override
    protected void free() {
        if (wasReadWithoutPin && needsThreadHold()) {
            cleanups.runAfterLinger(this::close);
        } else if (wasReadWithoutPin && usesPaths) {
            // A boxed number names no file, and may be cached for ever.
            Object result = value instanceof Number ? input : value;
            // The cleanup must not capture this object, which would keep the value reachable.
            cleanups.runWhenUnreachable(
                    List.of(new WeakReference<>(input), new WeakReference<>(result)), loaded.content()::release);
        } else {
            close();
        }
    }

    private boolean needsClosing() {
        return value instanceof AutoCloseable && value != input;
    }

    private void close() {
        try {
            if (needsClosing()) {
                FeedExecutors.closeAndLogFailure((AutoCloseable) value);
            }
        } finally {
            loaded.content().release();
        }
    }

    private final class VersionPin implements FeedPin<Object> {
        private final AtomicBoolean isClosed = new AtomicBoolean();

        @Override
        public Object value() {
            if (isClosed.get()) {
                throw new IllegalStateException("This pin of version " + version() + " is closed.");
            }
            return value;
        }

        @Override
        public long version() {
            return loaded.version();
        }

        @Override
        public void close() {
            if (isClosed.compareAndSet(false, true)) {
                release();
            }
        }
    }
}

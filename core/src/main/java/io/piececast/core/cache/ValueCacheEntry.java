package io.piececast.core.cache;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.core.chunk.Manifest;
import io.piececast.core.swarm.protocol.ValueOwner;
import io.piececast.runtime.concurrent.CallerLocks;
import io.piececast.runtime.concurrent.LargeStack;
import io.piececast.runtime.net.AddressResolver;
import io.piececast.spi.StreamView;
import io.piececast.spi.ValueCell;
import io.piececast.spi.ValueFormat;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One broadcast's decoded value in one manager: one load and one instance for each class loader. It holds them weakly,
 * the handles that have read them hold them softly, and the {@link ValueCache} holds them strongly. Thread-safe.
 */
public final class ValueCacheEntry implements ValueOwner {
    /** Objects on the heap take several times their serialized size. */
    private static final int OBJECT_EXPANSION = 4;

    /** Fetches and decodes values. */
    public interface Loader {
        /** Blocks. Calls {@code onValue} before the pieces are released, so that no unpersist can come in between. */
        void load(ValueCacheEntry entry, ClassLoader classLoader, Consumer<@Nullable Object> onValue);

        ValueFormat getFormat(Manifest manifest);

        /** Returns whether the value is stored in files, and so takes neither heap nor pieces. */
        boolean isInFiles(Manifest manifest);
    }

    /** The value under one class loader. An unpersist empties it for every handle at once. */
    private static final class Slot {
        final ClassLoader classLoader;
        volatile @Nullable SoftReference<Load> load;

        Slot(ClassLoader classLoader) {
            this.classLoader = classLoader;
        }

        @Nullable
        Load getLoad() {
            SoftReference<Load> reference = load;
            return reference == null ? null : reference.get();
        }
    }

    /** A slot's value, complete or pending. Several threads may decode for it; the first to finish supplies the value. */
    private static final class Load extends CompletableFuture<@Nullable Object> {
        final Slot slot;
        final WeakEntry weakEntry;

        /** Guarded by the enclosing instance's lock, as is {@link #hasOutcome}. */
        int decoderCount;

        /** Set before the future completes, which runs users' callbacks and so happens with no lock held. */
        boolean hasOutcome;

        /** Whether a caller relies on another thread to complete this. */
        volatile boolean isShared;

        Load(Slot slot, WeakEntry weakEntry) {
            this.slot = slot;
            this.weakEntry = weakEntry;
        }
    }

    private static final class WeakEntry {
        WeakReference<@Nullable Slot> slot = new WeakReference<>(null);

        /** Finds the instance again while the user holds it, though no handle does. */
        WeakReference<@Nullable Object> instance = new WeakReference<>(null);
    }

    private final Manifest manifest;
    private final UnpackedFilesLifecycle files;
    private final Loader loader;
    private final Executor decoders;
    private final ValueCache valueCache;
    private final Map<ClassLoader, WeakEntry> weakEntries = new WeakHashMap<>();
    private final Set<Cell> cells = Collections.newSetFromMap(new WeakHashMap<>());
    private int activeLoadCount;
    private boolean fileDropPending;
    private volatile @Nullable String destroyCallSite;
    private volatile @Nullable StreamView previousVersion;
    private volatile @Nullable StreamView view;
    private volatile @Nullable List<InetSocketAddress> origins;

    public ValueCacheEntry(
            Manifest manifest, UnpackedFilesLifecycle files, Loader loader, Executor decoders, ValueCache valueCache) {
        this.manifest = manifest;
        this.files = files;
        this.loader = loader;
        this.decoders = decoders;
        this.valueCache = valueCache;
    }

    public Manifest manifest() {
        return manifest;
    }

    /** The first call may wait for DNS. Later ones do not, since a name may stop resolving while pieces are still here. */
    public List<InetSocketAddress> origins() {
        List<InetSocketAddress> resolved = origins;
        if (resolved == null) {
            resolved = AddressResolver.resolveOrigins(
                    manifest.origins(), manifest.id().number());
            origins = resolved;
        }
        return resolved;
    }

    /** Returns what the next load may build on. */
    public @Nullable StreamView previousVersion() {
        return previousVersion;
    }

    public void setPreviousVersion(@Nullable StreamView stream) {
        previousVersion = stream;
    }

    /** Returns the format's view of the files of the last load. */
    public @Nullable StreamView view() {
        return view;
    }

    public void setView(@Nullable StreamView formatView) {
        view = formatView;
    }

    public boolean isDestroyed() {
        return destroyCallSite != null;
    }

    public void checkNotDestroyed() {
        String site = destroyCallSite;
        if (site != null) {
            throw new BroadcastDestroyedException(manifest.id().number(), site);
        }
    }

    public synchronized ValueCell newCell() {
        Cell cell = new Cell();
        cells.add(cell);
        return cell;
    }

    @Override
    public synchronized void dropValue() {
        clearValues();
        // It may refer to the value, whose reachability decides when the files go.
        view = null;
        fileDropPending = true;
        dropFilesIfPending();
    }

    private synchronized void clearValues() {
        for (WeakEntry weakEntry : weakEntries.values()) {
            weakEntry.instance.clear();
            Slot slot = weakEntry.slot.get();
            if (slot != null) {
                slot.load = null;
                valueCache.release(weakEntry);
            }
        }
    }

    @Override
    public boolean hasFiles() {
        return files.hasFiles();
    }

    @Override
    public void scheduleCleanup(Runnable task) {
        files.runInBackground(task);
    }

    @Override
    public CompletableFuture<Void> getCleanupFuture() {
        return files.getCleanupFuture();
    }

    public UnpackedFilesLifecycle files() {
        return files;
    }

    /** Deletes the files if no handle refers to them, and returns whether it did. Call it with no lock held. */
    public boolean evictFiles() {
        synchronized (this) {
            if (isReferenced() || activeLoadCount > 0 || !files.hasFiles()) {
                return false;
            }
            dropValue();
        }
        files.getCleanupFuture().join();
        return !files.hasFiles();
    }

    /** A drop of the files is postponed while a load opens them. */
    public synchronized void onLoadStarted() {
        activeLoadCount++;
    }

    public synchronized void onLoadEnded() {
        activeLoadCount--;
        dropFilesIfPending();
    }

    private void dropFilesIfPending() {
        if (activeLoadCount == 0 && fileDropPending) {
            fileDropPending = false;
            if (destroyCallSite != null) {
                files.destroy();
            } else {
                files.drop();
            }
        }
    }

    @Override
    public synchronized void destroyValue(String callSite) {
        destroyCallSite = callSite;
        dropValue();
    }

    @Override
    public synchronized boolean isReferenced() {
        return !cells.isEmpty();
    }

    private final class Cell implements ValueCell {
        private volatile @Nullable Slot last;
        private volatile boolean anyLoader;

        @Override
        public CompletableFuture<@Nullable Object> load(ClassLoader classLoader) {
            Load load = findCompleted(classLoader);
            try {
                return load != null ? load : join(classLoader, false);
            } catch (BroadcastException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        @Override
        public @Nullable Object awaitValue(ClassLoader classLoader) throws InterruptedException, ExecutionException {
            Load load = findCompleted(classLoader);
            return load != null ? load.get() : loadAndWait(classLoader);
        }

        private @Nullable Load findCompleted(ClassLoader classLoader) {
            Slot slot = last;
            Load load = slot != null && (slot.classLoader == classLoader || anyLoader) ? slot.getLoad() : null;
            return load != null && load.isDone() ? load : null;
        }

        /** A decoder thread keeps the caller interruptible, so the caller decodes only if it may block that thread. */
        private @Nullable Object loadAndWait(ClassLoader classLoader) throws InterruptedException, ExecutionException {
            boolean runsUserCode = loader.getFormat(manifest).dependsOnClassLoader();
            boolean decodesHere = runsUserCode && CallerLocks.isInStaticInitializer();
            Load load = join(classLoader, decodesHere);
            while (!decodesHere) {
                try {
                    return load.get(CallerLocks.CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException _) {
                    decodesHere = runsUserCode && CallerLocks.blocksRole("decode");
                    if (decodesHere) {
                        addDecoder(load);
                    }
                }
            }
            decode(load, true);
            return load.get();
        }

        /** If {@code decodesHere}, the caller must call {@link #decode} next. */
        private Load join(ClassLoader classLoader, boolean decodesHere) {
            anyLoader = !loader.getFormat(manifest).dependsOnClassLoader();
            Slot previous = last;
            if ((previous == null || previous.getLoad() == null) && files.isCorrupt()) {
                clearValues();
            }
            ClassLoader key = anyLoader ? ValueCacheEntry.class.getClassLoader() : classLoader;
            synchronized (ValueCacheEntry.this) {
                checkNotDestroyed();
                WeakEntry weakEntry = weakEntries.computeIfAbsent(key, _ -> new WeakEntry());
                Slot slot = weakEntry.slot.get();
                if (slot == null) {
                    slot = new Slot(key);
                    weakEntry.slot = new WeakReference<>(slot);
                }
                last = slot;
                Load load = obtainLoad(slot, weakEntry);
                if (decodesHere) {
                    load.isShared |= load.decoderCount > 0;
                    addDecoder(load);
                } else {
                    load.isShared = true;
                    startDecoderIfNone(load);
                }
                return load;
            }
        }
    }

    private Load obtainLoad(Slot slot, WeakEntry weakEntry) {
        Load load = slot.getLoad();
        if (load == null) {
            load = new Load(slot, weakEntry);
            slot.load = new SoftReference<>(load);
            Object instance = weakEntry.instance.get();
            if (instance != null) {
                load.hasOutcome = true;
                load.complete(instance);
            }
        }
        if (load.hasOutcome) {
            cache(load);
        }
        return load;
    }

    private synchronized void addDecoder(Load load) {
        load.decoderCount++;
    }

    private void startDecoderIfNone(Load load) {
        if (!load.hasOutcome && load.decoderCount == 0) {
            try {
                decoders.execute(() -> decode(load, false));
            } catch (RejectedExecutionException e) {
                throw new BroadcastException("This BroadcastManager is closed.", e);
            }
            addDecoder(load);
        }
    }

    private void cache(Load load) {
        ValueFormat format = loader.getFormat(manifest);
        if (format.isCached()) {
            long size = loader.isInFiles(manifest) ? 0 : manifest.layout().size();
            valueCache.hold(
                    load.weakEntry,
                    load,
                    load.slot.classLoader,
                    size * (format.dependsOnClassLoader() ? OBJECT_EXPANSION : 1));
        }
    }

    /** Returns with {@code load} pending if another thread completes it, or if the caller's thread was interrupted. */
    private void decode(Load load, boolean isCallerThread) {
        if (load.isDone()) {
            return;
        }
        Attempt attempt = new Attempt(load);
        try {
            attempt.run();
        } catch (RuntimeException | Error e) {
            boolean isCallerInterrupted =
                    isCallerThread && Thread.currentThread().isInterrupted();
            if (!attempt.isFirst && !(isCallerInterrupted && transferToDecoderThread(load))) {
                fail(load, e);
            }
        }
        if (attempt.isFirst) {
            load.complete(attempt.value);
        }
    }

    /** Leaves an interrupted caller's load to a decoder thread, if others wait for it. Returns false if none can start. */
    private synchronized boolean transferToDecoderThread(Load load) {
        load.decoderCount--;
        try {
            if (load.isShared) {
                startDecoderIfNone(load);
            }
            return true;
        } catch (BroadcastException _) {
            return false;
        }
    }

    private void fail(Load load, Throwable failure) {
        synchronized (this) {
            if (load.hasOutcome) {
                return;
            }
            load.hasOutcome = true;
            if (load.slot.getLoad() == load) {
                load.slot.load = null;
            }
        }
        load.completeExceptionally(failure);
    }

    /** One thread's decode for a load. */
    private final class Attempt implements Consumer<@Nullable Object> {
        private final Load load;
        boolean isFirst;

        @Nullable
        Object value;

        Attempt(Load load) {
            this.load = load;
        }

        void run() {
            try {
                loader.load(ValueCacheEntry.this, load.slot.classLoader, this);
            } catch (RuntimeException e) {
                if (!LargeStack.isOverflow(e)) {
                    throw e;
                }
                LargeStack.READ.call(() -> {
                    loader.load(ValueCacheEntry.this, load.slot.classLoader, this);
                    return this;
                });
            }
        }

        @Override
        public void accept(@Nullable Object decoded) {
            synchronized (ValueCacheEntry.this) {
                if (!load.hasOutcome) {
                    load.hasOutcome = true;
                    isFirst = true;
                    value = decoded;
                    if (load.slot.getLoad() == load) {
                        load.weakEntry.instance = new WeakReference<>(decoded);
                        cache(load);
                    }
                }
            }
        }
    }
}

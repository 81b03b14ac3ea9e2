package io.piececast.runtime.manager;

import io.piececast.Broadcast;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.Lifetime;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.DaemonThreads;
import io.piececast.spi.Locator;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Lifetime#WHILE_REACHABLE}. All of the origin's handles to such a broadcast hold one anchor object,
 * and the broadcast is destroyed when the anchor is collected. A handle inside a published value stays reachable until
 * that value's broadcast has ended. Thread-safe.
 */
final class HandleReachabilityTracker {
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);
    private static final ScopedValue<List<NestedHandle>> SERIALIZED_HANDLES = ScopedValue.newInstance();

    private final Map<Locator, List<NestedHandle>> nestedHandles = new ConcurrentHashMap<>();
    private final Map<BroadcastId, AnchorReference> anchors = new ConcurrentHashMap<>();
    private final ReferenceQueue<Object> collectedAnchors = new ReferenceQueue<>();
    private final BroadcastFactory factory;
    private @Nullable Thread cleanupThread;
    private boolean closed;

    /** {@code broadcast} is only held, for an engine that observes its reachability. */
    private record NestedHandle(Broadcast<?> broadcast, BroadcastHandle handle) {}

    private static final class AnchorReference extends WeakReference<Object> {
        final Locator locator;

        AnchorReference(Object anchor, Locator locator, ReferenceQueue<Object> queue) {
            super(anchor, queue);
            this.locator = locator;
        }
    }

    HandleReachabilityTracker(BroadcastFactory factory) {
        this.factory = factory;
    }

    /** Called whenever a handle is serialized. */
    static void recordSerialized(Broadcast<?> broadcast, BroadcastHandle handle) {
        if (SERIALIZED_HANDLES.isBound()) {
            SERIALIZED_HANDLES.get().add(new NestedHandle(broadcast, handle));
        }
    }

    /** Runs {@code publish}, and retains the handles that it serializes until the new broadcast has ended. */
    Optional<Locator> retainNestedHandles(ScopedValue.CallableOp<Optional<Locator>, RuntimeException> publish) {
        List<NestedHandle> handles = new ArrayList<>();
        Optional<Locator> locator =
                ScopedValue.where(SERIALIZED_HANDLES, handles).call(publish);
        handles.removeIf(nested -> !nested.handle().isAnchored());
        if (locator.isPresent() && !handles.isEmpty()) {
            nestedHandles.put(locator.get(), handles);
            startCleanupThread();
        }
        return locator;
    }

    /** Returns a new anchor for the broadcast. */
    Object track(Locator locator) {
        Object anchor = new Object();
        anchors.put(locator.id(), new AnchorReference(anchor, locator, collectedAnchors));
        startCleanupThread();
        return anchor;
    }

    /** Makes the broadcast independent of its anchor. */
    void untrack(BroadcastId id) {
        anchors.remove(id);
    }

    boolean isTrackingAny() {
        return !anchors.isEmpty();
    }

    @Nullable
    Object findAnchor(BroadcastId id) {
        AnchorReference reference = anchors.get(id);
        return reference == null ? null : reference.get();
    }

    synchronized void close() {
        closed = true;
        if (cleanupThread != null) {
            cleanupThread.interrupt();
        }
        nestedHandles.clear();
        anchors.clear();
    }

    private synchronized void startCleanupThread() {
        if (cleanupThread == null && !closed) {
            cleanupThread = new DaemonThreads("cleaner").newThread(this::runCleanupLoop);
            cleanupThread.start();
        }
    }

    private void runCleanupLoop() {
        long lastSweepNanos = System.nanoTime();
        try {
            while (true) {
                if (collectedAnchors.remove(SWEEP_INTERVAL.toMillis()) instanceof AnchorReference reference) {
                    destroyBroadcast(reference);
                }
                if (System.nanoTime() - lastSweepNanos >= SWEEP_INTERVAL.toNanos()) {
                    lastSweepNanos = System.nanoTime();
                    // Any JVM can call destroy(), so only the factory knows which broadcasts have ended.
                    nestedHandles.keySet().removeIf(locator -> !factory.isValid(locator));
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void destroyBroadcast(AnchorReference reference) {
        Locator locator = reference.locator;
        if (anchors.remove(locator.id(), reference)) {
            nestedHandles.remove(locator);
            try {
                factory.destroy(locator, false, "the collection of its last handle at the origin");
            } catch (BroadcastException e) {
                System.getLogger("io.piececast")
                        .log(System.Logger.Level.DEBUG, "Broadcast " + locator + " had ended before its cleanup", e);
            }
        }
    }
}

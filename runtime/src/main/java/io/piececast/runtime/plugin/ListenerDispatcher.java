package io.piececast.runtime.plugin;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastEvent;
import io.piececast.BroadcastListener;
import io.piececast.FetchProgress;
import io.piececast.spi.DaemonThreads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Calls the users' listeners on a dedicated thread, so that none can delay a transfer. Thread-safe. */
public final class ListenerDispatcher implements BroadcastListener {
    private static final System.Logger LOG = System.getLogger("io.piececast");
    private static final int MAX_QUEUED_EVENTS = 10_000;

    private final List<BroadcastListener> listeners = new CopyOnWriteArrayList<>();
    private final ThreadLocal<Boolean> isDispatchThread = ThreadLocal.withInitial(() -> false);
    private final ThreadPoolExecutor executor = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_QUEUED_EVENTS),
            new DaemonThreads("events"),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Adds a listener, and returns an action that removes it. */
    public Runnable add(BroadcastListener listener) {
        listeners.add(requireNonNull(listener));
        return () -> listeners.remove(listener);
    }

    @Override
    public void onProgress(FetchProgress progress) {
        dispatchEvent(listener -> listener.onProgress(progress));
    }

    @Override
    public void onEvent(BroadcastEvent event) {
        dispatchEvent(listener -> listener.onEvent(event));
    }

    private void dispatchEvent(Consumer<BroadcastListener> call) {
        if (listeners.isEmpty()) {
            return;
        }
        executor.execute(() -> {
            isDispatchThread.set(true);
            for (BroadcastListener listener : listeners) {
                try {
                    call.accept(listener);
                } catch (RuntimeException | Error e) {
                    LOG.log(System.Logger.Level.WARNING, "A BroadcastListener threw", e);
                }
            }
        });
    }

    /** Waits up to 2 s for the queued events to be delivered, and ends the thread. */
    void close() {
        executor.shutdown();
        try {
            if (!isDispatchThread.get() && !executor.awaitTermination(2, TimeUnit.SECONDS)) {
                executor.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

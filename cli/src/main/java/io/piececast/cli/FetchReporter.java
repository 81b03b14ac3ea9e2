package io.piececast.cli;

import io.piececast.BroadcastEvent;
import io.piececast.BroadcastListener;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchProgress;
import io.piececast.config.Units;
import java.util.Locale;
import java.util.Map;

/** Prints the progress of {@code get}, and a summary of each fetch. Thread-safe. */
final class FetchReporter implements BroadcastListener {
    private static final int BAR_WIDTH = 20;

    private final BroadcastManager manager;
    private final ConsoleOutput output;
    private Map<Counter, Long> reportedCounters = Map.of();
    private long startNanos = System.nanoTime();
    private boolean isFetching = true;

    FetchReporter(BroadcastManager manager, ConsoleOutput output) {
        this.manager = manager;
        this.output = output;
    }

    @Override
    public synchronized void onEvent(BroadcastEvent event) {
        if (event.type() == BroadcastEvent.Type.FETCH_STARTED && !isFetching) {
            isFetching = true;
            startNanos = System.nanoTime();
        }
    }

    @Override
    public synchronized void onProgress(FetchProgress progress) {
        if (!isFetching) {
            return;
        }
        int percent = (int) (100 * progress.bytes() / Math.max(1, progress.totalBytes()));
        long bytesPerSecond =
                (long) (progress.bytes() * 1e3 / Math.max(1, progress.elapsed().toMillis()));
        output.printProgress(
                ProgressLine.formatBar(percent, BAR_WIDTH).strip() + " of " + Units.formatSize(progress.totalBytes())
                        + " at " + Units.formatSize(bytesPerSecond) + "/s",
                "bytes",
                progress.bytes(),
                "totalBytes",
                progress.totalBytes());
    }

    /** Covers what has happened since the last summary. */
    synchronized void printSummary() {
        double seconds = isFetching ? (System.nanoTime() - startNanos) / 1e9 : 0;
        isFetching = false;
        Map<Counter, Long> counters = manager.counters();
        long fromOrigin = getIncrease(counters, Counter.BYTES_FROM_ORIGIN);
        long fromPeers = getIncrease(counters, Counter.BYTES_FROM_PEERS);
        long fromHost = getIncrease(counters, Counter.BYTES_FROM_HOST);
        long reused = getIncrease(counters, Counter.BYTES_REUSED);
        reportedCounters = counters;
        output.printStatus(
                String.format(
                                Locale.ROOT,
                                "Fetched in %.2f s: %s from the sender, %s from peers",
                                seconds,
                                Units.formatSize(fromOrigin),
                                Units.formatSize(fromPeers))
                        + (fromHost == 0 ? "" : ", " + Units.formatSize(fromHost) + " from this host")
                        + (reused == 0 ? "" : "; reused " + Units.formatSize(reused)),
                "fetched",
                "seconds",
                seconds,
                "bytesFromOrigin",
                fromOrigin,
                "bytesFromPeers",
                fromPeers,
                "bytesFromHost",
                fromHost,
                "bytesReused",
                reused);
    }

    private long getIncrease(Map<Counter, Long> counters, Counter counter) {
        return counters.getOrDefault(counter, 0L) - reportedCounters.getOrDefault(counter, 0L);
    }
}

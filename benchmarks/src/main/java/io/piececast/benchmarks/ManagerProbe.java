package io.piececast.benchmarks;

import io.piececast.BroadcastListener;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.FetchProgress;
import io.piececast.config.Units;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The default manager of a Piececast JVM, and its metrics. It starts on first use, as a user's does. */
public final class ManagerProbe {
    /** The metric for the process's CPU time since just before its manager was opened. */
    static final String CPU_SINCE_OPEN = "cpu_since_open_s";

    private static final AtomicInteger LOG_LINE_COUNT = new AtomicInteger();
    private static final Map<String, Double> PREVIOUS_TOTALS = new HashMap<>();
    private static @Nullable BroadcastManager manager;
    private static @Nullable FetchProgress progress;
    private static double cpuSecondsBeforeOpen = Double.NaN;

    private ManagerProbe() {}

    public static synchronized BroadcastManager getManager() {
        if (manager == null) {
            cpuSecondsBeforeOpen = getCpuSeconds();
            manager = BroadcastManager.getDefault();
            manager.addListener(new BroadcastListener() {
                @Override
                public void onProgress(FetchProgress latest) {
                    recordProgress(latest);
                }
            });
        }
        return manager;
    }

    private static synchronized void recordProgress(FetchProgress latest) {
        progress = latest;
        ManagerProbe.class.notifyAll();
    }

    /** Counts what is printed to the log from now on. */
    static void startCountingLogLines() {
        Logger.getLogger("").getHandlers()[0].setFilter(record -> LOG_LINE_COUNT.incrementAndGet() > 0);
    }

    static int getLogLineCount() {
        return LOG_LINE_COUNT.get();
    }

    /** Returns the received fraction of the current fetch, from 0 to 1. */
    static synchronized double getProgressFraction() {
        return progress == null ? 0 : (double) progress.bytes() / progress.totalBytes();
    }

    static synchronized void awaitProgress(double fraction) throws InterruptedException {
        while (getProgressFraction() < fraction) {
            ManagerProbe.class.wait();
        }
    }

    static double getStallTimeoutSeconds() {
        var config = getManager().config();
        var key = config.keys().stream()
                .filter(candidate -> candidate.name().equals("piececast.fetch.stall.timeout"))
                .findFirst()
                .orElseThrow();
        return Units.parseDuration(config.text(key)).toMillis() / 1e3;
    }

    /** Returns what has been counted since the last call, and the time of a fetch that ended since. */
    public static synchronized Map<String, Double> collectMetrics() {
        Map<String, Double> metrics = new LinkedHashMap<>();
        if (progress != null && progress.done()) {
            metrics.put("fetch_s", progress.elapsed().toNanos() / 1e9);
        }
        progress = null;
        metrics.put(CPU_SINCE_OPEN, getCpuSeconds() - cpuSecondsBeforeOpen);
        readTotals().forEach((name, total) -> {
            metrics.put(name, total - PREVIOUS_TOTALS.getOrDefault(name, 0.0));
            PREVIOUS_TOTALS.put(name, total);
        });
        return metrics;
    }

    private static Map<String, Double> readTotals() {
        Map<String, Double> totals = new LinkedHashMap<>();
        totals.put("cpu_s", getCpuSeconds());
        long gcMillis = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
        totals.put("gc_s", gcMillis / 1e3);
        // The loop also runs without a manager, so that its first-run cost precedes cpuSecondsBeforeOpen.
        Map<Counter, Long> counters = manager == null ? Map.of() : manager.counters();
        for (Counter counter : Counter.values()) {
            String name = counter.name().toLowerCase(Locale.ROOT);
            long total = counters.getOrDefault(counter, 0L);
            if (name.contains("bytes")) {
                totals.put(name.replaceFirst("bytes_|_bytes", "") + "_MiB", total / Measurements.MIB);
            } else {
                totals.put(name, (double) total);
            }
        }
        return totals;
    }

    /** Returns the CPU time of all threads of this process, the JIT compilers' and the collector's included. */
    private static double getCpuSeconds() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .map(cpu -> cpu.toMillis() / 1e3)
                .orElse(Double.NaN);
    }
}

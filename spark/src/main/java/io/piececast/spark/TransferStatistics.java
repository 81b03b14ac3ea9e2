package io.piececast.spark;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.piececast.BroadcastEvent;
import io.piececast.BroadcastId;
import io.piececast.BroadcastListener;
import io.piececast.spark.PluginMessage.FetchReport;
import io.piececast.spark.PluginMessage.ReadReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** The driver's record of each executor's latest transfer of each live broadcast. Thread-safe. */
final class TransferStatistics implements BroadcastListener {
    private static final int MAX_BROADCASTS = 10_000;
    private static final int MAX_EXECUTORS = 10_000;

    /**
     * @param decodeNanos for each executor that reported both, how long its read lasted after its last piece arrived
     */
    record Summary(String description, List<FetchReport> fetches, List<Long> decodeNanos) {}

    private static final class Entry {
        String description = "";
        final SequencedMap<String, FetchReport> fetches = new LinkedHashMap<>();
        final SequencedMap<String, ReadReport> reads = new LinkedHashMap<>();
    }

    private final LoadingCache<String, Entry> entries =
            CacheBuilder.newBuilder().maximumSize(MAX_BROADCASTS).build(CacheLoader.from(Entry::new));

    synchronized void setDescription(BroadcastId id, String description) {
        entries.getUnchecked(id.toString()).description = description;
    }

    synchronized void add(FetchReport report) {
        putBounded(entries.getUnchecked(report.broadcastId()).fetches, report.executorId(), report);
    }

    synchronized void add(ReadReport report) {
        putBounded(entries.getUnchecked(report.broadcastId()).reads, report.executorId(), report);
    }

    synchronized Summary summarize(BroadcastId id) {
        Entry entry = entries.getUnchecked(id.toString());
        List<FetchReport> fetches = List.copyOf(entry.fetches.values());
        List<Long> decodeNanos = fetches.stream()
                .<Long>mapMulti((fetch, results) -> {
                    ReadReport read = entry.reads.get(fetch.executorId());
                    if (read != null) {
                        results.accept(Math.max(0, read.elapsedNanos() - fetch.elapsedNanos()));
                    }
                })
                .toList();
        return new Summary(entry.description, fetches, decodeNanos);
    }

    @Override
    public void onEvent(BroadcastEvent event) {
        if (event.type() == BroadcastEvent.Type.DESTROYED) {
            entries.invalidate(event.id().toString());
        }
    }

    private static <T> void putBounded(SequencedMap<String, T> reports, String executorId, T report) {
        reports.putLast(executorId, report);
        if (reports.size() > MAX_EXECUTORS) {
            reports.pollFirstEntry();
        }
    }
}

package io.piececast.table;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Computes the delta between two tables. Both order their partitions by the same hash, so a scan of one looks up keys in
 * a small part of the other at a time, which stays in the CPU cache.
 */
final class TableDiff {
    private TableDiff() {}

    /** Returns the delta from {@code from} to {@code to}, unless it exceeds {@code maxSize} bytes. */
    static Optional<TableDelta> between(LayeredEntries from, LayeredEntries to, Schema<?, ?> schema, long maxSize)
            throws IOException {
        try (LayerBuilder layerBuilder = new LayerBuilder(schema.layout().ofChanges(), StorageTarget.temporary())) {
            EntryBuffer puts = layerBuilder.newBuffer();
            EntryBuffer removals = layerBuilder.newBuffer();
            List<ParallelTasks.Task> scans =
                    List.of(() -> addPuts(from, to, puts, maxSize), () -> addRemovals(from, to, removals, maxSize));
            if (ParallelTasks.getTaskCount(from.count()) > 1) {
                ParallelTasks.runAll(scans);
            } else {
                for (ParallelTasks.Task scan : scans) {
                    scan.run();
                }
            }
            return puts.size() + removals.size() > maxSize
                    ? Optional.empty()
                    : Optional.of(new TableDelta(schema, layerBuilder.finish(), false));
        }
    }

    private static void addPuts(LayeredEntries from, LayeredEntries to, EntryBuffer puts, long maxSize)
            throws IOException {
        for (LayeredEntries.LiveCursor next = to.liveCursor(); puts.size() <= maxSize && next.next(); ) {
            long address = from.find(next.entry);
            if (address == Address.NONE || !from.hasValueOf(address, next.entry)) {
                puts.add(next.entry);
            }
        }
    }

    private static void addRemovals(LayeredEntries from, LayeredEntries to, EntryBuffer removals, long maxSize)
            throws IOException {
        for (LayeredEntries.LiveCursor old = from.liveCursor(); removals.size() <= maxSize && old.next(); ) {
            if (to.find(old.entry) == Address.NONE) {
                removals.addRemoval(old.entry);
            }
        }
    }
}

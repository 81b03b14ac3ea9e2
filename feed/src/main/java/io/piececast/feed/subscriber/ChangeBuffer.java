package io.piececast.feed.subscriber;

import io.piececast.feed.state.ChangeStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The streams of the changes that a subscriber has applied and not stored yet. Past its bounds it drops the oldest, and a
 * whole value is stored instead. Thread-safe.
 */
final class ChangeBuffer {
    private static final int MAX_COUNT = 1024;
    private static final long MAX_BYTES = 64 << 20;

    private final List<ChangeStream> changes = new ArrayList<>();
    private long totalBytes;
    private boolean isClosed;

    /** Takes over the stream of {@code change}. */
    void add(ChangeStream change) {
        List<ChangeStream> dropped = new ArrayList<>();
        synchronized (this) {
            changes.add(change);
            totalBytes += change.stream().length();
            while (!changes.isEmpty() && (isClosed || changes.size() > MAX_COUNT || totalBytes > MAX_BYTES)) {
                dropped.add(removeOldest());
            }
        }
        closeStreams(dropped);
    }

    /** Removes the changes up to {@code contentId}, which the caller closes or puts back. */
    synchronized List<ChangeStream> removeUpTo(UUID contentId) {
        int count = changes.size();
        while (count > 0 && !changes.get(count - 1).toContentId().equals(contentId)) {
            count--;
        }
        List<ChangeStream> removed = new ArrayList<>();
        while (removed.size() < count) {
            removed.add(removeOldest());
        }
        return removed;
    }

    /** Puts back the result of {@link #removeUpTo}. The next {@link #add} enforces the bounds. */
    synchronized void putBack(List<ChangeStream> removed) {
        changes.addAll(0, removed);
        removed.forEach(change -> totalBytes += change.stream().length());
    }

    void close() {
        List<ChangeStream> dropped;
        synchronized (this) {
            isClosed = true;
            dropped = List.copyOf(changes);
            changes.clear();
        }
        closeStreams(dropped);
    }

    /** Returns those of {@code candidates} that lead to {@code contentId} with no gap. A retried fetch repeats some. */
    static List<ChangeStream> selectPath(List<ChangeStream> candidates, UUID contentId) {
        List<ChangeStream> path = new ArrayList<>();
        for (ChangeStream change : candidates.reversed()) {
            if (change.toContentId()
                    .equals(path.isEmpty() ? contentId : path.getLast().fromContentId())) {
                path.add(change);
            }
        }
        return path.reversed();
    }

    static void closeStreams(List<ChangeStream> changes) {
        changes.forEach(change -> change.stream().close());
    }

    private ChangeStream removeOldest() {
        ChangeStream oldest = changes.removeFirst();
        totalBytes -= oldest.stream().length();
        return oldest;
    }
}

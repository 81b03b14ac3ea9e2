package io.piececast.feed.publisher;

import io.piececast.feed.protocol.DeltaChain;
import io.piececast.feed.protocol.SubscriberRegistry;
import io.piececast.feed.state.ChangeStream;
import io.piececast.feed.state.StoredVersion;
import io.piececast.feed.support.VersionContent;
import io.piececast.spi.RetainedStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Serves a stored version again, with its content ids and in new broadcasts.
 *
 * @param createBroadcast takes a value or a stored stream, and returns a reference that must be released
 */
record HistoryRestorer(PublisherState state, Function<Object, RefCountedBroadcast> createBroadcast) {
    /** Fills {@code entry}, which the caller releases even if this throws, and returns the chain that is served. */
    DeltaChain restoreLatest(StoredVersion version, HistoryEntry entry, SubscriberRegistry subscribers)
            throws IOException {
        List<RefCountedBroadcast> created = new ArrayList<>();
        try {
            RetainedStream stream =
                    state.getStored().openWholeStream(version.contentId()).orElse(null);
            if (stream != null) {
                created.add(createBroadcast.apply(stream));
                entry.setBroadcast(created.getFirst());
            } else {
                VersionContent content = state.restoreContent(version);
                entry.replaceContent(content);
                created.add(createBroadcast.apply(
                        content.getRevision().orElseThrow().whole()));
            }
            // The last changes are for subscribers that lag.
            List<DeltaChain.Delta> deltas = new ArrayList<>();
            for (ChangeStream change :
                    state.getStored().openLastChanges(version.contentId(), DeltaChain.REBASE_DELTA_COUNT)) {
                created.add(createBroadcast.apply(change.stream()));
                deltas.add(new DeltaChain.Delta(change.fromContentId(), created.getLast(), change.toContentId()));
            }
            DeltaChain chain =
                    new DeltaChain(version.format(), created.getFirst(), version.contentId(), deltas, deltas.size());
            subscribers.restoreVersion(chain, version.version(), version.getAgeNanos());
            return chain;
        } finally {
            created.forEach(RefCountedBroadcast::release);
        }
    }

    /** Prepares an entry that is only stored for a rollback. */
    void loadEntry(HistoryEntry entry, boolean hasOwnDeltas) throws IOException {
        StoredVersion version = state.findVersion(entry.getContentId()).orElseThrow();
        if (hasOwnDeltas) {
            entry.replaceContent(state.restoreContent(version));
        } else {
            RefCountedBroadcast broadcast = createBroadcast.apply(
                    state.getStored().openWholeStream(version.contentId()).orElseThrow());
            entry.setBroadcast(broadcast);
            broadcast.release();
        }
    }
}

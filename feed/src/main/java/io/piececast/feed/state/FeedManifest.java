package io.piececast.feed.state;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What a feed's subdirectory holds. Each version's content is a whole value, or a change to another content here.
 * Immutable.
 *
 * @param versions the latest comes first
 * @param wholeValues by content id
 * @param changes by the id of the content that results
 */
record FeedManifest(List<StoredVersion> versions, Map<UUID, StoredValue> wholeValues, Map<UUID, StoredChange> changes) {
    /** The most changes that a restart applies. */
    private static final int MAX_REPLAY_COUNT = 1024;

    private static final long MIN_REPLAY_BUDGET_BYTES = 128 << 20;

    record StoredChange(UUID fromContentId, StoredValue.Packed value, UUID toContentId) {}

    static FeedManifest createEmpty() {
        return new FeedManifest(List.of(), Map.of(), Map.of());
    }

    /** Returns whether a whole value here leads to {@code contentId}. */
    boolean hasContent(UUID contentId) {
        return wholeValues.containsKey(findBaseId(contentId));
    }

    /** Returns the content of the whole value that {@link #listChangesFromBase} starts at. */
    UUID findBaseId(UUID contentId) {
        List<StoredChange> path = listChangesFromBase(contentId);
        return path.isEmpty() ? contentId : path.getFirst().fromContentId();
    }

    /** Returns the changes from the nearest whole value to {@code contentId}, in order. */
    List<StoredChange> listChangesFromBase(UUID contentId) {
        List<StoredChange> path = new ArrayList<>();
        for (UUID id = contentId;
                !wholeValues.containsKey(id) && changes.containsKey(id);
                id = path.getLast().fromContentId()) {
            path.add(changes.get(id));
        }
        return path.reversed();
    }

    /** Returns the last {@code maxCount} changes that lead to {@code contentId}, in order, past any whole value. */
    List<StoredChange> listLastChanges(UUID contentId, int maxCount) {
        List<StoredChange> path = new ArrayList<>();
        for (UUID id = contentId;
                path.size() < maxCount && changes.containsKey(id);
                id = path.getLast().fromContentId()) {
            path.add(changes.get(id));
        }
        return path.reversed();
    }

    /** Returns whether a restart restores {@code contentId} quickly. Each patch may copy all the changes before it. */
    boolean isCheapToRestore(UUID contentId, int replayDivisor) {
        if (!hasContent(contentId)) {
            return false;
        }
        List<StoredChange> path = listChangesFromBase(contentId);
        long changeBytes = 0;
        long copiedBytes = 0;
        for (StoredChange change : path) {
            changeBytes += change.value().sizeBytes();
            copiedBytes += changeBytes;
        }
        long baseBytes = requireNonNull(wholeValues.get(findBaseId(contentId))).sizeBytes();
        return path.size() <= MAX_REPLAY_COUNT
                && copiedBytes <= Math.max(MIN_REPLAY_BUDGET_BYTES, baseBytes) / replayDivisor;
    }

    FeedManifest withWholeValue(UUID contentId, StoredValue value) {
        Map<UUID, StoredValue> extended = new LinkedHashMap<>(wholeValues);
        extended.put(contentId, value);
        return new FeedManifest(versions, extended, changes);
    }

    FeedManifest withChanges(List<StoredChange> added) {
        Map<UUID, StoredChange> extended = new LinkedHashMap<>(changes);
        added.forEach(change -> extended.put(change.toContentId(), change));
        return new FeedManifest(versions, wholeValues, extended);
    }

    FeedManifest withLatestVersion(StoredVersion version) {
        List<StoredVersion> extended = new ArrayList<>(versions);
        extended.addFirst(version);
        return new FeedManifest(extended, wholeValues, changes);
    }

    /** Keeps the latest {@code versionCount} versions with what they need, and the last {@code changeCount} changes. */
    FeedManifest prune(int versionCount, int changeCount) {
        List<StoredVersion> kept = versions.stream().limit(versionCount).toList();
        Map<UUID, StoredValue> keptValues = new LinkedHashMap<>();
        Map<UUID, StoredChange> keptChanges = new LinkedHashMap<>();
        for (StoredVersion version : kept) {
            // A version on the path of a later one needs nothing more.
            if (!keptChanges.containsKey(version.contentId())) {
                listChangesFromBase(version.contentId())
                        .forEach(change -> keptChanges.put(change.toContentId(), change));
                UUID baseId = findBaseId(version.contentId());
                keptValues.put(baseId, requireNonNull(wholeValues.get(baseId)));
            }
        }
        if (!kept.isEmpty()) {
            listLastChanges(kept.getFirst().contentId(), changeCount)
                    .forEach(change -> keptChanges.put(change.toContentId(), change));
        }
        return new FeedManifest(kept, keptValues, keptChanges);
    }

    Set<String> listFileNames() {
        Set<String> names = new HashSet<>();
        wholeValues.values().forEach(value -> names.addAll(value.fileNames()));
        changes.values().forEach(change -> names.addAll(change.value().fileNames()));
        return names;
    }
}

package io.piececast.feed.state;

import io.piececast.feed.state.FeedManifest.StoredChange;
import io.piececast.runtime.state.CorruptStateException;
import io.piececast.runtime.state.StateFullException;
import io.piececast.runtime.state.StateSubdirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds versions to a feed's subdirectory, for the holder of its lock. It syncs new files, then replaces the manifest,
 * and only then deletes what that no longer names. So a crash at any step leaves the old versions or the new. Not
 * thread-safe.
 */
public final class FeedStateWriter {
    /**
     * What is kept.
     *
     * @param changeCount how many of the last changes stay even if no version needs them
     * @param replayDivisor 1 or more; a higher one stores a whole value sooner, so that a restart applies fewer changes
     * @param otherRecords the files in the subdirectory that are not this class's
     * @param unpacker stores the whole values that it accepts, or is null if all are packed
     */
    public record RetentionPolicy(
            int versionCount,
            int changeCount,
            int replayDivisor,
            Set<String> otherRecords,
            @Nullable ValueUnpacker unpacker) {}

    /**
     * A version to store. Its streams are borrowed.
     *
     * @param changes in order, of which the last leads to the version; any number of the first may be missing
     * @param wholeValue called only if the changes do not suffice
     * @param similarContentId a stored content whose bytes it probably shares, or empty for the latest
     */
    public record NewVersion(
            StoredVersion version,
            List<ChangeStream> changes,
            Supplier<ValueSource> wholeValue,
            Optional<UUID> similarContentId) {}

    private final StateSubdirectory directory;
    private final RetentionPolicy policy;
    private StoredFeed stored;

    /** The next write replaces the subdirectory's content with {@code stored} and what is added to it. */
    public FeedStateWriter(StoredFeed stored, RetentionPolicy policy) {
        this.directory = stored.getDirectory();
        this.stored = stored;
        this.policy = policy;
    }

    public StoredFeed getStored() {
        return stored;
    }

    /**
     * Makes {@code next} the latest version, durably. Drops older versions, at last all of them, until it fits.
     *
     * @throws StateFullException if it does not fit even then
     */
    public void addVersion(NewVersion next) throws IOException {
        while (true) {
            long expectedBytes = 0;
            try {
                FeedManifest manifest = writeChanges(next.changes());
                if (!manifest.isCheapToRestore(next.version().contentId(), policy.replayDivisor())) {
                    ValueSource source = next.wholeValue().get();
                    expectedBytes = source.expectedBytes();
                    directory.checkLimit(expectedBytes);
                    manifest = manifest.withWholeValue(next.version().contentId(), writeWholeValue(source, next));
                }
                commit(manifest.withLatestVersion(next.version()).prune(policy.versionCount(), policy.changeCount()));
                return;
            } catch (StateFullException e) {
                deleteUnusedFiles();
                // Nothing is dropped for a value that can never fit.
                directory.checkLimit(expectedBytes);
                if (stored.listVersions().isEmpty()) {
                    throw e;
                }
                dropOldVersions();
            } catch (IOException | RuntimeException e) {
                deleteUnusedFiles();
                throw e;
            }
        }
    }

    /** Stores the versions of {@code source}, a publisher's, under this writer's encryption. */
    public void copyVersions(StoredFeed source) throws IOException {
        FeedManifest original = source.getManifest();
        FeedManifest copy = new FeedManifest(original.versions(), Map.of(), Map.of());
        List<Segment> previous = List.of();
        for (Map.Entry<UUID, StoredValue> whole : original.wholeValues().entrySet()) {
            StoredValue.Packed packed = writePacked(
                    ValueSource.ofStream(source.openStream((StoredValue.Packed) whole.getValue())), previous);
            previous = stored.openStream(packed).getSegments();
            copy = copy.withWholeValue(whole.getKey(), packed);
        }
        List<StoredChange> changes = new ArrayList<>();
        for (StoredChange change : original.changes().values()) {
            changes.add(writeChange(
                    new ChangeStream(change.fromContentId(), source.openStream(change.value()), change.toContentId())));
        }
        commit(copy.withChanges(changes));
    }

    /** Deletes all versions, which works on a full disk too, and then records that there are none. */
    public void clearVersions() throws IOException {
        stored = stored.withoutVersions();
        directory.delete(StoredFeed.RECORD_NAME);
        deleteUnusedFiles();
        commit(stored.getManifest());
    }

    /** Skips the changes whose results are stored, and all if none applies to a stored content. */
    private FeedManifest writeChanges(List<ChangeStream> changes) throws IOException {
        FeedManifest manifest = stored.getManifest();
        if (changes.isEmpty() || manifest.hasContent(changes.getLast().toContentId())) {
            return manifest;
        }
        int firstIndex = changes.size() - 1;
        while (firstIndex >= 0 && !manifest.hasContent(changes.get(firstIndex).fromContentId())) {
            firstIndex--;
        }
        List<StoredChange> written = new ArrayList<>();
        for (int index = firstIndex; index >= 0 && index < changes.size(); index++) {
            written.add(writeChange(changes.get(index)));
        }
        return manifest.withChanges(written);
    }

    private StoredChange writeChange(ChangeStream change) throws IOException {
        return new StoredChange(
                change.fromContentId(),
                writePacked(ValueSource.ofStream(change.stream()), List.of()),
                change.toContentId());
    }

    private StoredValue writeWholeValue(ValueSource source, NewVersion next) throws IOException {
        ValueUnpacker unpacker = policy.unpacker();
        if (unpacker != null && !stored.isEncrypted() && unpacker.accepts(source)) {
            return unpacker.unpack(directory, source);
        }
        FeedManifest manifest = stored.getManifest();
        Optional<StoredValue> similar = next.similarContentId()
                .or(() -> stored.findLatestVersion().map(StoredVersion::contentId))
                .map(contentId -> manifest.wholeValues().get(manifest.findBaseId(contentId)));
        return writePacked(
                source, similar.orElse(null) instanceof StoredValue.Packed packed ? readSegments(packed) : List.of());
    }

    private List<Segment> readSegments(StoredValue.Packed value) throws IOException {
        try {
            return stored.openStream(value).getSegments();
        } catch (CorruptStateException _) {
            return List.of();
        }
    }

    private StoredValue.Packed writePacked(ValueSource source, List<Segment> earlierSegments) throws IOException {
        return PackWriter.write(directory, stored.getEnvelope(), source, earlierSegments);
    }

    /** Drops a third at a time, so that a long history needs few attempts. */
    private void dropOldVersions() throws IOException {
        try {
            commit(stored.getManifest().prune(stored.listVersions().size() * 2 / 3, policy.changeCount()));
        } catch (StateFullException _) {
            clearVersions();
        }
    }

    private void commit(FeedManifest manifest) throws IOException {
        stored = stored.commit(manifest);
        deleteUnusedFiles();
    }

    private void deleteUnusedFiles() {
        Set<String> usedNames = stored.getManifest().listFileNames();
        usedNames.add(StoredFeed.RECORD_NAME);
        usedNames.addAll(policy.otherRecords());
        directory.deleteAllExcept(usedNames);
    }
}

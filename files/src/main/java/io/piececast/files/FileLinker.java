package io.piececast.files;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Hard-links into a new tree the files of earlier copies that may have the same content. The caller compares the content.
 * Not thread-safe.
 */
final class FileLinker {
    /** @param isPartial whether the copy is an interrupted extraction, whose files nobody uses */
    record BaseTree(TreeView view, boolean isPartial) {}

    /**
     * @param isExtendable whether the caller may append to the file and change its attributes. Otherwise the file has its
     *     final size and attributes, and must not be changed.
     */
    record LinkedFile(FileStat stat, boolean isExtendable, int finalMode) {}

    /** A smaller file is looked up by its path alone, since many share a size. */
    private static final long MIN_MOVED_FILE_BYTES = 64 << 10;

    private final ArchiveIndex index;
    private final Path directory;
    private final AttributePolicy attributes;
    private final List<BaseIndex> bases = new ArrayList<>();
    private final int[] pathHashes;

    /** Two files of the new tree must not become hard links of each other. */
    private final Set<Long> linkedInodes = new HashSet<>();

    private final BitSet sharedEntries = new BitSet();
    private final long[] sharedModifiedNanos;
    private @Nullable FileStat newFileStat;

    /** @param directory the parent of the new tree's root */
    FileLinker(ArchiveIndex index, Path directory, AttributePolicy attributes, List<BaseTree> baseTrees)
            throws IOException {
        this.index = index;
        this.directory = directory;
        this.attributes = attributes;
        for (BaseTree tree : baseTrees) {
            bases.add(new BaseIndex(tree));
        }
        this.pathHashes = bases.isEmpty() ? new int[0] : hashPaths(index);
        this.sharedModifiedNanos = new long[pathHashes.length];
    }

    static IOException createModifiedException(Path path) {
        return new IOException("The earlier copy of " + path.getFileName() + " was modified while it was reused");
    }

    /** Returns null, with nothing at {@code path}, if no earlier copy has a candidate. */
    @Nullable
    LinkedFile tryLink(int entryIndex, ArchiveEntry entry, Path path) throws IOException {
        long size = entry.extents().getSize();
        for (BaseIndex base : bases) {
            LinkedFile linked = tryLinkCandidate(base, base.findEntry(pathHashes[entryIndex]), entry, path);
            if (linked == null && size >= MIN_MOVED_FILE_BYTES) {
                linked = tryLinkCandidate(base, base.findEntry(hashSize(size)), entry, path);
            }
            if (linked != null) {
                return linked;
            }
        }
        return null;
    }

    /** Records that a file that is not extendable has stayed in the new tree. */
    void recordShared(int entryIndex, LinkedFile file) {
        sharedEntries.set(entryIndex);
        sharedModifiedNanos[entryIndex] = file.stat().modifiedNanos();
    }

    /** Throws if a shared file was written to through its earlier copy, after it was linked. */
    void checkSharedFilesUnmodified(Path root) throws IOException {
        EntryLocator locator = new EntryLocator(index, root);
        for (int i = sharedEntries.nextSetBit(0); i >= 0; i = sharedEntries.nextSetBit(i + 1)) {
            Path path = locator.locate(i);
            FileStat stat = FileStat.of(path);
            if (stat.modifiedNanos() != sharedModifiedNanos[i]
                    || stat.size() != index.getEntry(i).extents().getSize()) {
                throw createModifiedException(path);
            }
        }
    }

    private @Nullable LinkedFile tryLinkCandidate(BaseIndex base, int candidateIndex, ArchiveEntry entry, Path path)
            throws IOException {
        if (candidateIndex < 0) {
            return null;
        }
        Path candidate;
        FileStat stat;
        try {
            candidate = base.locator.locate(candidateIndex);
            stat = FileStat.of(candidate);
        } catch (FileSystemException _) {
            return null;
        }
        // A partial copy may have links to files that are in use.
        boolean isExtendable = base.isPartial && stat.linkCount() == 1;
        int finalMode = attributes.getFileMode(entry) & getNewFileStat().mode();
        FileExtents extents = entry.extents();
        boolean isSuitable = stat.isRegularFile()
                && stat.ownerId() == getNewFileStat().ownerId()
                && (stat.mode() & finalMode & AttributePolicy.OWNER_READ) != 0
                && (isExtendable
                        ? stat.size() <= extents.getSize()
                        : stat.size() == extents.getSize()
                                && stat.mode() == finalMode
                                && attributes.acceptsModificationTime(stat, entry))
                && (!extents.hasHoles() || extents.contains(FileExtents.find(candidate, stat.size())));
        if (!isSuitable || !linkedInodes.add(stat.id().inode()) || !TreeWriter.tryCreateHardLink(candidate, path)) {
            return null;
        }
        if (!FileStat.of(path).id().equals(stat.id())) {
            // The candidate was replaced after the checks.
            Files.delete(path);
            return null;
        }
        return new LinkedFile(stat, isExtendable, finalMode);
    }

    /** Returns the attributes of a new file that requests mode 0777. They show the umask and the user. */
    private FileStat getNewFileStat() throws IOException {
        if (newFileStat == null) {
            Path probe = Files.createFile(
                    directory.resolve(UUID.randomUUID().toString()),
                    AttributePolicy.toAttributes(ArchiveEntry.MODE_MASK));
            newFileStat = FileStat.of(probe);
            Files.delete(probe);
        }
        return newFileStat;
    }

    /** The root's name is left out, since the copy may have another one. A collision only costs a comparison. */
    private static int[] hashPaths(ArchiveIndex index) throws IOException {
        int[] hashes = new int[index.getEntryCount()];
        for (int i = 1; i < hashes.length; i++) {
            hashes[i] = mix(hashes[index.getParent(i)], index.getEntry(i).name().hashCode());
        }
        return hashes;
    }

    private static int hashSize(long size) {
        return mix(-1, Long.hashCode(size));
    }

    private static int mix(int first, int second) {
        return Long.hashCode((((long) first << 32) + second + 1) * 0x9E3779B97F4A7C15L);
    }

    /** Finds the files of one earlier copy by the hash of their path or of their size. */
    private static final class BaseIndex {
        final EntryLocator locator;
        final boolean isPartial;

        /** Sorted; each has a hash in its high half and an entry's index in its low half. */
        private final long[] keys;

        BaseIndex(BaseTree tree) throws IOException {
            ArchiveIndex index = tree.view().getIndex();
            this.locator = new EntryLocator(index, tree.view().getRoot());
            this.isPartial = tree.isPartial();
            int[] pathHashes = hashPaths(index);
            long[] unsorted = new long[2 * pathHashes.length];
            int keyCount = 0;
            for (int i = 0; i < pathHashes.length; i++) {
                ArchiveEntry entry = index.getEntry(i);
                if (entry.type().hasContent()) {
                    unsorted[keyCount++] = ((long) pathHashes[i] << 32) | i;
                }
                if (entry.extents().getSize() >= MIN_MOVED_FILE_BYTES) {
                    unsorted[keyCount++] = ((long) hashSize(entry.extents().getSize()) << 32) | i;
                }
            }
            this.keys = Arrays.copyOf(unsorted, keyCount);
            Arrays.sort(keys);
        }

        /** Returns -1 if no file has that hash. */
        int findEntry(int hash) {
            int found = Arrays.binarySearch(keys, (long) hash << 32);
            int position = found >= 0 ? found : -found - 1;
            return position < keys.length && (int) (keys[position] >> 32) == hash ? (int) keys[position] : -1;
        }
    }
}

package io.piececast.files;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.piececast.BroadcastException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Traverses a source once in archive order, and decides how each link is archived. It retains only the listings of the
 * current entry's ancestors, and keeps no directory open.
 */
final class TreeWalker {
    /** Called for each entry. {@code path} is its real path. */
    interface EntryVisitor {
        void visit(ArchiveEntry entry, Path path, FileStat stat) throws IOException;
    }

    /**
     * @param treePath its path in the tree, as text; maintained only if there are excludes
     * @param length the length in bytes of its path in the tree
     * @param maxParentCount how many leading {@code ..} of a link in it resolve equally in the source and in a copy
     */
    private record DirectoryCursor(
            Path path, Path treePath, int length, int maxParentCount, Iterator<Map.Entry<String, Path>> children) {}

    private static final int MAX_SKIPPED_DESCRIPTIONS = 10;
    private static final String DEFAULT_ROOT_NAME = "files";

    private final SourceSpec spec;
    private final boolean isLenient;
    private final EntryVisitor visitor;

    /** The real path of each source, by its name in the tree. */
    private final Map<String, Path> sources = new TreeMap<>();

    private final Deque<DirectoryCursor> directories = new ArrayDeque<>();
    private final Hasher state = Hashing.murmur3_128().newHasher();
    private final List<String> skipped = new ArrayList<>();
    private long skippedCount;
    private long fileCount;
    private long inodeTimeHash;
    private Path newest;
    private Instant newestTime = Instant.MIN;

    private TreeWalker(SourceSpec spec, boolean isLenient, EntryVisitor visitor) {
        this.spec = spec;
        this.isLenient = isLenient;
        this.visitor = visitor;
        this.newest = spec.paths().getFirst();
    }

    /** @throws BroadcastException if the source has an entry that cannot be archived */
    static ScanResult walk(SourceSpec spec, EntryVisitor visitor) throws IOException {
        TreeWalker walker = new TreeWalker(spec, false, visitor);
        walker.visitSources();
        walker.visitDescendants();
        return new ScanResult(
                walker.state.hash(),
                walker.inodeTimeHash,
                walker.newest,
                walker.fileCount,
                walker.skippedCount,
                walker.skipped);
    }

    /** Skips what cannot be read or archived, and follows no link, not even at {@code root}. */
    static void walkLeniently(Path root, Path rootName, EntryVisitor visitor) throws IOException {
        TreeWalker walker =
                new TreeWalker(new SourceSpec(List.of(root), rootName, ExcludeFilter.NONE, false), true, visitor);
        walker.visitOrSkip(FileNameCodec.encode(rootName), root, 0);
        walker.visitDescendants();
    }

    /** A source that is a link keeps the link's name. */
    private static String getSourceName(Path source, Path realPath) {
        for (Path path : List.of(source, realPath)) {
            Path last = path.getFileName();
            String name = last == null ? "" : FileNameCodec.encode(last);
            if (!List.of("", ".", "..").contains(name)) {
                return name;
            }
        }
        throw createRejection(source, "has no file name. Broadcast a file or a directory in it.");
    }

    private void visitSources() throws IOException {
        for (Path source : spec.paths()) {
            if (spec.paths().size() > 1 && isExcludedSource(source)) {
                continue;
            }
            Path realPath = source.toRealPath();
            Path other = sources.put(getSourceName(source, realPath), realPath);
            if (other != null && !other.equals(realPath)) {
                throw createRejection(
                        source, "has the same name as " + other + ". Send their parent directory, or rename one.");
            }
        }
        if (spec.paths().size() == 1) {
            Map.Entry<String, Path> only = sources.entrySet().iterator().next();
            visit(getRootName(only.getKey()), only.getValue(), 0);
            return;
        }
        FileTime newestSource = FileTime.fromMillis(0);
        for (Path source : sources.values()) {
            newestSource = Comparators.max(newestSource, Files.getLastModifiedTime(source));
        }
        FileStat stat = FileStat.createPortable(ArchiveEntry.EntryType.DIRECTORY, 0, newestSource);
        String name = getRootName(DEFAULT_ROOT_NAME);
        visitEntry(ArchiveEntry.EntryType.DIRECTORY, name, newest, stat, RelativePath.NONE);
        directories.push(new DirectoryCursor(
                Path.of(""),
                getTreePath(name),
                name.length(),
                -1,
                sources.entrySet().iterator()));
    }

    /** A source that a shell's glob has matched may be excluded, and then need not be readable. */
    private boolean isExcludedSource(Path source) {
        Path name = source.getFileName();
        return name != null
                && spec.excludes().excludes(Path.of(DEFAULT_ROOT_NAME, name.toString()), Files.isDirectory(source));
    }

    private String getRootName(String defaultName) {
        Path configured = spec.rootName();
        String name = configured == null ? defaultName : FileNameCodec.encode(configured);
        if (name.length() > ArchiveIndex.MAX_ROOT_NAME_BYTES) {
            throw createRejection(newest, "has a name of more than " + ArchiveIndex.MAX_ROOT_NAME_BYTES + " bytes.");
        }
        return name;
    }

    private void visitDescendants() throws IOException {
        while (!directories.isEmpty()) {
            DirectoryCursor directory = directories.element();
            if (directory.children().hasNext()) {
                Map.Entry<String, Path> child = directory.children().next();
                if (!isExcluded(child.getKey(), child.getValue())) {
                    visitOrSkip(child.getKey(), child.getValue(), directory.maxParentCount() + 1);
                }
            } else {
                directories.pop();
            }
        }
    }

    /** An excluded entry may vanish at any time, so this never fails. */
    private boolean isExcluded(String name, Path path) {
        return !spec.excludes().isEmpty()
                && spec.excludes().excludes(getTreePath(name), Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS));
    }

    private Path getTreePath(String name) {
        Path parent =
                directories.isEmpty() ? Path.of("") : directories.element().treePath();
        try {
            return spec.excludes().isEmpty() ? parent : FileNameCodec.resolve(parent, name);
        } catch (IOException e) {
            throw new BroadcastException(e.getMessage() + ".", e);
        }
    }

    private void visitOrSkip(String name, Path path, int maxParentCount) throws IOException {
        try {
            visit(name, path, maxParentCount);
        } catch (IOException e) {
            if (!isLenient) {
                throw e;
            }
        }
    }

    private void visit(String name, Path path, int maxParentCount) throws IOException {
        FileStat stat = FileStat.of(path);
        ArchiveEntry.EntryType type = stat.type();
        int pathLength = name.length()
                + (directories.isEmpty() ? 0 : directories.element().length() + 1);
        if (isLenient && (type == null || pathLength > ArchiveEntry.MAX_PATH_BYTES)) {
            return;
        }
        if (type == null && (directories.isEmpty() || sources.containsValue(path))) {
            throw createRejection(
                    path, "is a pipe, a socket or a device. Only files and directories can be broadcast.");
        }
        if (type == null) {
            skip(path + " (a pipe, a socket or a device)");
            return;
        }
        if (pathLength > ArchiveEntry.MAX_PATH_BYTES) {
            throw new BroadcastException(spec.describe() + " contains a path of more than "
                    + ArchiveEntry.MAX_PATH_BYTES
                    + " bytes, which receivers could not open. Shorten it, or broadcast an archive.");
        }
        RelativePath linkTarget =
                type == ArchiveEntry.EntryType.LINK ? findLinkTarget(path, maxParentCount - 1) : RelativePath.NONE;
        if (isLenient && (linkTarget == null || (type.hasContent() && !Files.isReadable(path)))) {
            return;
        }
        if (linkTarget == null) {
            if (isDangling(path)) {
                skip(path + " (a link to " + Files.readSymbolicLink(path) + ", which does not exist)");
            } else {
                visit(name, follow(path), 0);
            }
            return;
        }
        visitEntry(type, name, path, stat, linkTarget);
        if (type == ArchiveEntry.EntryType.DIRECTORY) {
            directories.push(
                    new DirectoryCursor(path, getTreePath(name), pathLength, maxParentCount, listChildren(path)));
        }
    }

    private void visitEntry(ArchiveEntry.EntryType type, String name, Path path, FileStat stat, RelativePath linkTarget)
            throws IOException {
        FileExtents extents = type.hasContent() ? FileExtents.createDense(stat.size()) : FileExtents.EMPTY;
        ArchiveEntry entry = new ArchiveEntry(
                type, directories.size(), name, stat.mode(), stat.modifiedNanos(), extents, linkTarget, 0);
        recordEntry(entry, path, stat);
        visitor.visit(entry, path, stat);
    }

    /** Returns null for a link that leaves the tree. */
    private @Nullable RelativePath findLinkTarget(Path link, int maxParentCount) throws IOException {
        Path target = Files.readSymbolicLink(link);
        Optional<RelativePath> asWritten =
                RelativePath.of(target).filter(linkTarget -> linkTarget.parentCount() <= maxParentCount);
        if (asWritten.isPresent() || isLenient || isDangling(link)) {
            return asWritten.orElse(null);
        }
        Path realPath = link.toRealPath();
        for (Map.Entry<String, Path> source : sources.entrySet()) {
            if (realPath.startsWith(source.getValue())) {
                List<String> names = new ArrayList<>(spec.paths().size() > 1 ? List.of(source.getKey()) : List.of());
                names.addAll(RelativePath.of(source.getValue().relativize(realPath))
                        .orElseThrow()
                        .names());
                return new RelativePath(directories.size() - 1, names);
            }
        }
        return null;
    }

    /** A target that is only inaccessible may have content, so it fails the walk. */
    private static boolean isDangling(Path link) throws IOException {
        try {
            Files.readAttributes(link, BasicFileAttributes.class);
            return false;
        } catch (AccessDeniedException e) {
            throw e;
        } catch (FileSystemException _) {
            return true;
        }
    }

    private void skip(String description) {
        if (skippedCount++ < MAX_SKIPPED_DESCRIPTIONS) {
            skipped.add(description);
        }
    }

    private Path follow(Path link) throws IOException {
        Path realPath = link.toRealPath();
        if (!spec.followLinks()) {
            throw createRejection(
                    link,
                    "is a link to " + realPath + ", which is outside " + spec.describe() + ". Set "
                            + FilesFormatProvider.FOLLOW_LINKS
                            + "=true to send what such links lead to, or remove the link.");
        }
        if (directories.stream().anyMatch(directory -> directory.path().startsWith(realPath))) {
            throw createRejection(
                    link,
                    "is a link to " + realPath + ", which contains the link, so a copy would never end. Remove it.");
        }
        return realPath;
    }

    private void recordEntry(ArchiveEntry entry, Path path, FileStat stat) {
        state.putInt(entry.depth())
                .putInt(entry.mode())
                .putUnencodedChars(entry.name())
                .putUnencodedChars(entry.type().name());
        // A directory's timestamp is ignored, since it also changes for a file that was created and deleted.
        if (entry.type() != ArchiveEntry.EntryType.DIRECTORY) {
            state.putLong(stat.size())
                    .putLong(stat.id().inode())
                    .putInt(entry.linkTarget().hashCode());
            fileCount++;
            inodeTimeHash = 31 * inodeTimeHash + stat.inodeChanged().hashCode();
            Instant changed = stat.changed();
            state.putLong(changed.getEpochSecond()).putInt(changed.getNano());
        }
        if (!stat.changed().isBefore(newestTime)) {
            newestTime = stat.changed();
            newest = path;
        }
    }

    private static Iterator<Map.Entry<String, Path>> listChildren(Path directory) throws IOException {
        Map<String, Path> sorted = new TreeMap<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
            children.forEach(child -> sorted.put(FileNameCodec.encode(requireNonNull(child.getFileName())), child));
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        }
        return sorted.entrySet().iterator();
    }

    private static BroadcastException createRejection(Path path, String reason) {
        return new BroadcastException(path + " " + reason);
    }
}

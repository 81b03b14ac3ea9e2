package io.piececast.files;

import static io.piececast.files.Archives.pack;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piececast.BroadcastException;
import io.piececast.files.ArchiveEntry.EntryType;
import io.piececast.spi.HostFolder;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class ArchiveTest {
    private static final ArchiveEntry ROOT = createEntry(EntryType.DIRECTORY, 0, "root");

    @TempDir
    Path workDirectory;

    private Path source;
    private Path sandbox;
    private Path target;

    @BeforeEach
    void createDirectories() throws IOException {
        source = Files.createDirectory(workDirectory.resolve("source"));
        sandbox = Files.createDirectory(workDirectory.resolve("sandbox"));
        target = Files.createDirectory(sandbox.resolve("target"));
    }

    static Stream<List<ArchiveEntry>> createMalformedArchives() {
        Stream<List<ArchiveEntry>> names = Stream.of(
                        "..", ".", "", "../x", "../../x", "/x", "a/b", "x/", "a\0b", "\u00ff\0", "\u00ff/../../../x")
                .flatMap(name -> Stream.of(
                        List.of(createEntry(EntryType.FILE, 0, name)),
                        List.of(ROOT, createEntry(EntryType.DIRECTORY, 1, name))));
        return Stream.concat(
                names,
                Stream.of(
                        List.of(),
                        List.of(createLink(0, "root", 0, "x")),
                        List.of(ROOT, createLink(1, "up", 1)),
                        List.of(ROOT, createLink(1, "out", 0, "here", "..", "..")),
                        List.of(ROOT, createLink(1, "absolute", 0, "", "x")),
                        List.of(ROOT, createLink(1, "here", 0), createEntry(EntryType.FILE, 2, "through")),
                        List.of(ROOT, createLink(1, "twice", 0, "other"), createEntry(EntryType.FILE, 1, "twice")),
                        List.of(ROOT, createLink(1, "twice", 0), createEntry(EntryType.DIRECTORY, 1, "twice")),
                        List.of(ROOT, createEntry(EntryType.FILE, 1, "twice"), createEntry(EntryType.FILE, 1, "twice")),
                        List.of(ROOT, createEntry(EntryType.DIRECTORY, 0, "second")),
                        List.of(createEntry(EntryType.FILE, 0, "file"), createEntry(EntryType.FILE, 1, "child")),
                        List.of(createEntry(EntryType.FILE, 1, "orphan")),
                        List.of(ROOT, createEntry(EntryType.FILE, 1, "x".repeat(ArchiveEntry.MAX_PATH_BYTES))),
                        List.of(ROOT, createHardLink(0)),
                        List.of(ROOT, createHardLink(1)),
                        List.of(ROOT, createHardLink(2)),
                        List.of(ROOT, createHardLink(-1)),
                        List.of(ROOT, createLink(1, "link", 0, "x"), createHardLink(1)),
                        List.of(createFile(FileExtents.createDense(-1))),
                        List.of(createFile(FileExtents.createDense(Long.MAX_VALUE))),
                        List.of(createFile(FileExtents.createDense(FileExtents.MAX_BYTES))),
                        List.of(createFile(FileExtents.create(10, new long[] {8, 11}))),
                        List.of(createFile(FileExtents.create(10, new long[] {-1, 1}))),
                        List.of(createFile(FileExtents.create(10, new long[] {4, 4}))),
                        List.of(createFile(FileExtents.create(10, new long[] {4, 6, 5, 7})))));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("createMalformedArchives")
    void malformedArchiveIsRejectedAndWritesNothingOutside(List<ArchiveEntry> entries) throws IOException {
        IndexBuilder builder = new IndexBuilder();
        for (ArchiveEntry entry : entries) {
            builder.add(entry);
        }
        byte[] metadata = builder.encodeMetadata();

        assertThatThrownBy(() -> unpack(Arrays.copyOf(metadata, metadata.length + 100)))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(EOFException.class);
        assertConfined();
    }

    @Test
    void corruptArchiveWritesNothingOutside() throws IOException {
        Files.writeString(Files.createDirectories(source.resolve("a.b/c.")).resolve(".f"), "text");
        Files.createSymbolicLink(source.resolve("a.b/c./l"), Path.of("../../a.b/c./.f"));
        byte[] archive = pack(source);
        byte[] significantBytes = {0, 1, 2, 3, 4, '.', '/', -1};
        SplittableRandom random = new SplittableRandom(1);
        int rejectedCount = 0;
        for (int round = 0; round < 1000; round++) {
            byte[] corrupt = archive.clone();
            random.ints(1 + round % 3, 4, archive.length)
                    .forEach(offset -> corrupt[offset] = significantBytes[random.nextInt(significantBytes.length)]);
            try {
                unpack(corrupt);
            } catch (IOException | BroadcastException _) {
                rejectedCount++;
            }
            assertConfined();
            HostFolder.deleteTree(target);
            Files.createDirectory(target);
        }
        assertThat(rejectedCount).isBetween(100, 999);
    }

    @Test
    void truncatedArchiveIsRejected() throws IOException {
        Files.writeString(source.resolve("file"), "text");
        byte[] archive = pack(source);
        for (int length = 0; length < archive.length; length++) {
            byte[] prefix = Arrays.copyOf(archive, length);
            Path directory = Files.createDirectory(target.resolve("cut" + length));
            assertThatThrownBy(() -> Archives.unpack(prefix, directory, null)).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void versionMismatchReportsBothVersions() throws IOException {
        byte[] bytes = pack(source);
        bytes[3] = 9;
        assertThatThrownBy(() -> unpack(bytes)).hasMessageContainingAll("format 9", "reads format 3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "overwritten",
                "backdated",
                "replaced",
                "grown",
                "shrunk",
                "added",
                "removed",
                "unread removed",
                "renamed",
                "made executable"
            })
    void aSourceThatChangesWhileItIsReadFails(String modification) throws IOException {
        Path read = Files.writeString(source.resolve("a"), "old");
        Path reading = Files.write(source.resolve("b"), new byte[1 << 20]);
        Path unread = Files.writeString(source.resolve("c"), "old");
        FileTime written = Files.getLastModifiedTime(read);
        Executable change = switch (modification) {
            case "overwritten" -> () -> Files.writeString(read, "new");
            case "backdated" -> () -> Files.setLastModifiedTime(Files.writeString(read, "new"), written);
            case "replaced" ->
                () -> Files.move(
                        Files.writeString(workDirectory.resolve("new"), "new"),
                        read,
                        java.nio.file.StandardCopyOption.ATOMIC_MOVE);
            case "grown" -> () -> Files.writeString(reading, "more", StandardOpenOption.APPEND);
            case "shrunk" -> () -> Files.writeString(reading, "less");
            case "added" -> () -> Files.createDirectory(source.resolve("0"));
            case "removed" -> () -> Files.delete(read);
            case "unread removed" -> () -> Files.delete(unread);
            case "renamed" -> () -> Files.move(read, source.resolve("a2"));
            default -> () -> read.toFile().setExecutable(true);
        };

        assertThatThrownBy(() -> Archives.createSource(source).write(runDuringWrite(change)))
                .isInstanceOf(BroadcastException.class)
                .hasMessageContaining(source + " changed while it was read");
    }

    @Test
    void aHugeEntryCountIsRejectedBeforeAnyAllocation() throws IOException {
        byte[] archive = pack(source);
        ByteBuffer.wrap(archive).putInt(4, Integer.MAX_VALUE).putInt(8, 100_000_000);

        assertThatThrownBy(() -> unpack(archive)).hasMessageContainingAll("100000000 or more files", "fewer files");
    }

    @Test
    void newHardLinkToACopyIsNotAModification() throws IOException {
        Files.write(source.resolve("file"), new byte[1 << 20]);
        Path copy = unpack(pack(source));
        Path link = workDirectory.resolve("link");

        Archives.createSource(copy).write(runDuringWrite(() -> Files.createLink(link, copy.resolve("file"))));

        assertThat(link).exists();
    }

    @Test
    void aCopyThatIsPartlyDeletedFailsVerification() throws IOException {
        Files.createFile(source.resolve("file"));
        Path copy = unpack(pack(source));
        assertThat(copy.toFile().setWritable(true)).isTrue();
        Files.delete(copy.resolve("file"));

        assertThatThrownBy(new ExtractedTree(copy)::verify).hasMessageContaining("deleted");
    }

    @Test
    void modesSurviveAReadOnlyCopyAndAreMaskedByTheUmask() throws IOException {
        Map<String, String> modes = Map.of(
                "key",
                "rw-------",
                "shared",
                "rw-rw-rw-",
                "script",
                "rwxr-x---",
                "private/",
                "rwx------",
                "frozen/",
                "r-xr-xr-x");
        Path reference = Files.createDirectory(workDirectory.resolve("reference"));
        for (Map.Entry<String, String> entry : modes.entrySet()) {
            Set<PosixFilePermission> mode = PosixFilePermissions.fromString(entry.getValue());
            Path path = source.resolve(entry.getKey());
            Files.setPosixFilePermissions(
                    entry.getKey().endsWith("/") ? Files.createDirectory(path) : Files.createFile(path), mode);
            Files.createFile(reference.resolve(entry.getKey()), PosixFilePermissions.asFileAttribute(mode));
        }
        Path readOnly = unpack(pack(source));

        assertThat(pack(readOnly)).isEqualTo(pack(source));
        for (Path original : List.of(source, readOnly)) {
            Path copy = Archives.extract(pack(original), Files.createTempDirectory(workDirectory, ""))
                    .getRoot();
            for (String name : modes.keySet()) {
                assertThat(Files.getPosixFilePermissions(copy.resolve(name)))
                        .as(name)
                        .isEqualTo(Files.getPosixFilePermissions(reference.resolve(name)));
            }
        }
    }

    @Test
    void aRewriteOfAReadOnlyFileThatKeepsSizeAndTimeChangesTheState() throws IOException {
        Path file = Files.writeString(source.resolve("file"), "old");
        FileTime modified = Files.getLastModifiedTime(file);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--------"));
        SourceTree tree = Archives.createSource(source);
        SourceTree.SourceState before = tree.readState();
        FileStat.of(Files.createFile(workDirectory.resolve("clock"))).awaitNextTimestamp();

        assertThat(file.toFile().setWritable(true)).isTrue();
        Files.setLastModifiedTime(Files.writeString(file, "new"), modified);
        assertThat(file.toFile().setWritable(false)).isTrue();

        assertThat(tree.readState()).isNotEqualTo(before);
        assertThatThrownBy(() -> tree.withExpectedState(before).write(OutputStream.nullOutputStream()))
                .hasMessageContaining("changed while it was read");
    }

    @Test
    void unreadableFileIsReportedByPath() throws IOException {
        Path secret = Files.writeString(source.resolve("secret"), "text");
        Files.setPosixFilePermissions(secret, Set.of());
        assumeTrue(!Files.isReadable(secret), "root reads anything");

        assertThatThrownBy(() -> pack(source)).hasMessageContaining("secret cannot be read: permission denied");
    }

    @Test
    void sourceInZipFileSystemIsArchived() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(workDirectory.resolve("a.zip"), Map.of("create", "true"))) {
            Files.writeString(Files.createDirectory(zip.getPath("/model")).resolve("weights"), "text");

            assertThat(unpack(pack(zip.getPath("/model"))).resolve("weights")).hasContent("text");
        }
    }

    /** Runs the change when the first large block has been read. */
    private static OutputStream runDuringWrite(Executable change) {
        return new ByteArrayOutputStream() {
            private boolean done;

            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (length > 1000 && !done) {
                    done = true;
                    org.junit.jupiter.api.Assertions.assertDoesNotThrow(change);
                }
            }
        };
    }

    private void assertConfined() throws IOException {
        Path tree = target.resolve("copy");
        try (Stream<Path> all = Files.walk(sandbox)) {
            for (Path path : all.toList()) {
                assertThat(path.startsWith(tree)
                                || List.of(
                                                sandbox,
                                                target,
                                                target.resolve(ExtractedTree.USAGE_FILE),
                                                target.resolve("fingerprint"),
                                                target.resolve(ExtractedTree.INDEX_FILE))
                                        .contains(path))
                        .as("%s", path)
                        .isTrue();
                if (Files.isSymbolicLink(path)) {
                    Path root = tree.resolve(tree.relativize(path).getName(0));
                    assertThat(path.resolveSibling(Files.readSymbolicLink(path)).normalize())
                            .startsWithRaw(root);
                }
            }
        }
    }

    private Path unpack(byte[] bytes) throws IOException {
        return Archives.unpack(bytes, target, null).getRoot();
    }

    private static ArchiveEntry createEntry(EntryType type, int depth, String name) {
        return new ArchiveEntry(type, depth, name, 0700, 0, FileExtents.EMPTY, RelativePath.NONE, 0);
    }

    private static ArchiveEntry createFile(FileExtents extents) {
        return createEntry(EntryType.FILE, 0, "file").withExtents(extents);
    }

    private static ArchiveEntry createHardLink(int distance) {
        return createEntry(EntryType.FILE, 1, "second").toHardLink(distance);
    }

    private static ArchiveEntry createLink(int depth, String name, int parentCount, String... names) {
        RelativePath linkTarget = new RelativePath(parentCount, List.of(names));
        return new ArchiveEntry(EntryType.LINK, depth, name, 0700, 0, FileExtents.EMPTY, linkTarget, 0);
    }
}

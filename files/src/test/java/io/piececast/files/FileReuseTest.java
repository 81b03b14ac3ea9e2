package io.piececast.files;

import static io.piececast.files.Archives.createRandomBytes;
import static io.piececast.files.Archives.extract;
import static io.piececast.files.Archives.pack;
import static io.piececast.files.Archives.readView;
import static io.piececast.files.Archives.unpack;
import static io.piececast.files.Archives.writeFile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.spi.HostFolder;
import io.piececast.spi.Revision;
import io.piececast.spi.RevisionContext;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** New copies that keep the files of earlier ones. */
@DisabledOnOs(OS.WINDOWS)
class FileReuseTest {
    private static final int LARGE_BYTES = 700_000;

    @TempDir
    Path workDirectory;

    private Path source;

    @BeforeEach
    void createSource() throws IOException {
        source = workDirectory.resolve("source");
        writeFile(source, "large", createRandomBytes(LARGE_BYTES, 1));
        writeFile(source, "small", createRandomBytes(10, 2));
    }

    @Test
    void aStoreSharesUnchangedTouchedAndMovedFilesButNeverWithinOneTree() throws IOException {
        TreeView first = unpack(pack(source), workDirectory.resolve("1"), null);
        Files.setLastModifiedTime(source.resolve("small"), FileTime.fromMillis(0));
        Files.copy(Files.move(source.resolve("large"), source.resolve("moved")), source.resolve("second"));
        byte[] archive = pack(source);

        Path second = unpack(archive, workDirectory.resolve("2"), first).getRoot();

        assertThat(pack(second)).isEqualTo(archive);
        assertThat(Files.isSameFile(first.getRoot().resolve("small"), second.resolve("small")))
                .isTrue();
        assertThat(Files.isSameFile(first.getRoot().resolve("large"), second.resolve("moved")))
                .isTrue();
        new ExtractedTree(first.getRoot()).verify();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300_000, LARGE_BYTES - 1})
    void aCorruptEarlierCopyDoesNotSpread(int offset) throws IOException {
        byte[] archive = pack(source);
        TreeView first = extract(archive, workDirectory.resolve("1"));
        flipByte(first.getRoot().resolve("large"), offset);
        byte[] corrupt = Files.readAllBytes(first.getRoot().resolve("large"));

        TreeView second = extract(archive, workDirectory.resolve("2"), new FileLinker.BaseTree(first, false));

        assertThat(readView(second, 0, second.length())).isEqualTo(archive).isEqualTo(pack(second.getRoot()));
        assertThat(first.getRoot().resolve("large")).hasBinaryContent(corrupt);
        assertThat(Files.isSameFile(
                        first.getRoot().resolve("small"), second.getRoot().resolve("small")))
                .isTrue();
    }

    @Test
    void aWriteToASharedFileAfterItsComparisonFailsTheExtraction() throws IOException {
        byte[] archive = pack(source);
        TreeView first = extract(archive, workDirectory.resolve("1"));
        ArchiveExtractor extractor = new ArchiveExtractor(new ByteArrayInputStream(archive), new TreeView());

        assertThatThrownBy(() -> extractor.extractInto(
                        Files.createDirectory(workDirectory.resolve("2")),
                        AttributePolicy.AS_SOURCE,
                        List.of(new FileLinker.BaseTree(first, false)),
                        (_, offset) -> {
                            if (offset == archive.length) {
                                Files.write(first.getRoot().resolve("large"), new byte[LARGE_BYTES]);
                            }
                        }))
                .hasMessageContaining("large was modified");
    }

    @Test
    void aPartialFileIsCompletedInPlace() throws IOException {
        assertThat(source.resolve("large").toFile().setWritable(false)).isTrue();
        byte[] archive = pack(source);
        Path partial = workDirectory.resolve("1/source");
        assertThatThrownBy(() -> extract(Arrays.copyOf(archive, 300_000), partial.getParent()))
                .isInstanceOf(EOFException.class);

        Path copy = extract(archive, workDirectory.resolve("2"), scanPartial(partial))
                .getRoot();

        assertThat(pack(copy)).isEqualTo(archive);
        assertThat(Files.isSameFile(partial.resolve("large"), copy.resolve("large")))
                .isTrue();
    }

    @Test
    void aPartialCopyNeverExtendsAFileThatIsInUse() throws IOException {
        TreeView destination = extract(pack(source), workDirectory.resolve("1"));
        Path partial = extract(pack(source), workDirectory.resolve("2"), new FileLinker.BaseTree(destination, false))
                .getRoot();
        writeFile(source, "small", createRandomBytes(20, 2));

        Path copy = extract(pack(source), workDirectory.resolve("3"), scanPartial(partial))
                .getRoot();

        assertThat(pack(copy)).isEqualTo(pack(source));
        assertThat(destination.getRoot().resolve("small")).hasSize(10);
    }

    @Test
    void versionsAccountOnceForTheFilesThatTheyShare() throws IOException {
        ReservationRecorder store = new ReservationRecorder();
        DiskReservations reservations = new DiskReservations();
        List<Revision> revisions = new ArrayList<>();
        TreeView previous = null;
        for (int version = 0; version < 4; version++) {
            writeFile(source, "small", createRandomBytes(10, version));
            previous = unpack(pack(source), workDirectory.resolve("v" + version), previous);
            revisions.add(new TreeRevision(new ExtractedTree(previous.getRoot()), reservations, store));
        }

        assertThat(store.sumBytes()).isBetween((long) LARGE_BYTES, LARGE_BYTES * 12L / 10);
        revisions.removeFirst().release(false);
        assertThat(store.sumBytes()).isGreaterThan(LARGE_BYTES);
        writeFile(source, "large", createRandomBytes(LARGE_BYTES, 3));
        Path rewritten =
                unpack(pack(source), workDirectory.resolve("v4"), previous).getRoot();
        revisions.add(new TreeRevision(new ExtractedTree(rewritten), reservations, store));
        assertThat(store.sumBytes()).isGreaterThan(2L * LARGE_BYTES);
        revisions.forEach(revision -> revision.release(false));
        assertThat(store.sumBytes()).isZero();
    }

    private static FileLinker.BaseTree scanPartial(Path root) {
        return new FileLinker.BaseTree(
                TreeView.scanLeniently(root, root.getFileName()).orElseThrow(), true);
    }

    /** Keeps the size and the modification time. */
    private static void flipByte(Path file, int offset) throws IOException {
        FileTime modified = Files.getLastModifiedTime(file);
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.seek(offset);
            int value = open.read();
            open.seek(offset);
            open.write(~value);
        }
        Files.setLastModifiedTime(file, modified);
    }

    private static final class ReservationRecorder implements RevisionContext {
        private final Map<HostFolder, Long> reservedBytes = new HashMap<>();

        long sumBytes() {
            return reservedBytes.entrySet().stream()
                    .filter(entry -> Files.exists(entry.getKey().path()))
                    .mapToLong(Map.Entry::getValue)
                    .sum();
        }

        @Override
        public boolean allowsFiles() {
            return true;
        }

        @Override
        public HostFolder openFolder(long sizeBytes) throws IOException {
            return openPrivateFolder(sizeBytes);
        }

        @Override
        public HostFolder openPrivateFolder(long sizeBytes) throws IOException {
            HostFolder directory = HostFolder.temporary();
            reservedBytes.put(directory, sizeBytes);
            return directory;
        }
    }
}

package io.piececast.files;

import static io.piececast.files.Archives.createRandomBytes;
import static io.piececast.files.Archives.extract;
import static io.piececast.files.Archives.pack;
import static io.piececast.files.Archives.readView;
import static io.piececast.files.Archives.writeFile;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The archive of a real tree, and its view. */
@EnabledOnOs(OS.LINUX)
class TreeViewTest {
    private static final long SPARSE_BYTES = 1L << 40;
    private static final FileTime OLD_TIME = FileTime.from(Instant.ofEpochSecond(1_600_000_000, 123_456_789));

    @TempDir
    Path workDirectory;

    private Path source;

    @BeforeEach
    void createSource() throws IOException {
        source = workDirectory.resolve("source");
        Path large = writeFile(source, "a/large", createRandomBytes(600_000, 1));
        for (int i = 0; i < 20; i++) {
            writeFile(source, "b/" + i % 3 + "/" + i, createRandomBytes(i * i, i));
        }
        Files.createLink(source.resolve("b/same"), large);
        Files.createSymbolicLink(source.resolve("link"), Path.of("a/large"));
        try (RandomAccessFile sparse =
                new RandomAccessFile(source.resolve("sparse").toFile(), "rw")) {
            sparse.setLength(SPARSE_BYTES);
            for (long offset : new long[] {1 << 20, SPARSE_BYTES / 2}) {
                sparse.seek(offset);
                sparse.writeLong(offset);
            }
        }
        Files.setLastModifiedTime(large, OLD_TIME);
        Files.setLastModifiedTime(large.getParent(), OLD_TIME);
    }

    @Test
    void timesHardLinksAndHolesSurvive() throws IOException {
        byte[] archive = pack(source);

        Path copy = extract(archive, workDirectory.resolve("out")).getRoot();

        assertThat(archive.length).isBetween(600_000, 800_000);
        assertThat(Archives.createSource(source).computeArchiveLength()).isEqualTo(archive.length);
        for (String name : List.of("", "a", "a/large", "link", "sparse")) {
            assertThat(Files.getLastModifiedTime(copy.resolve(name), NOFOLLOW_LINKS))
                    .isEqualTo(Files.getLastModifiedTime(source.resolve(name), NOFOLLOW_LINKS));
        }
        assertThat(Files.isSameFile(copy.resolve("a/large"), copy.resolve("b/same")))
                .isTrue();
        try (RandomAccessFile sparse =
                new RandomAccessFile(copy.resolve("sparse").toFile(), "r")) {
            assertThat(sparse.length()).isEqualTo(SPARSE_BYTES);
            sparse.seek(SPARSE_BYTES / 2);
            assertThat(sparse.readLong()).isEqualTo(SPARSE_BYTES / 2);
        }
        assertThat(pack(copy)).as("the archive of an equal tree").isEqualTo(archive);
    }

    @Test
    void newTimesChangeOnlyTheMetadata() throws IOException {
        byte[] before = pack(source);
        Files.setLastModifiedTime(source.resolve("b/1/19"), OLD_TIME);
        byte[] after = pack(source);
        int metadataLength = ArchiveIndex.read(new ByteArrayInputStream(after)).getMetadataLength();

        assertThat(after).isNotEqualTo(before).endsWith(Arrays.copyOfRange(before, metadataLength, before.length));
        assertThat(ArchiveIndex.readRootName(Arrays.copyOf(after, 512))).hasToString("source");
    }

    @Test
    void theViewGrowsWithTheCopyAndFollowsARename() throws IOException {
        byte[] archive = pack(source);
        TreeView view = new TreeView();
        assertThat(view.length()).isZero();

        new ArchiveExtractor(new ByteArrayInputStream(archive), view)
                .extractInto(
                        Files.createDirectory(workDirectory.resolve("out")),
                        AttributePolicy.AS_SOURCE,
                        List.of(),
                        (_, offset) -> assertThat(readView(view, 0, view.length()))
                                .isEqualTo(Arrays.copyOf(archive, (int) offset)));
        view.setRoot(Files.move(view.getRoot(), workDirectory.resolve("renamed")));

        assertThat(view.length()).isEqualTo(archive.length);
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 200; round++) {
            int end = archive.length - random.nextInt(round % 2 == 0 ? 12_000 : archive.length);
            int start = Math.max(0, end - random.nextInt(5000));
            assertThat(readView(view, start, end - start)).isEqualTo(Arrays.copyOfRange(archive, start, end));
        }
        assertThatThrownBy(() -> readView(view, archive.length - 1, 2)).isInstanceOf(EOFException.class);
    }

    @Test
    void theViewFollowsNoLinkAndOpensNoPipe() throws Exception {
        TreeView view = extract(pack(source), workDirectory.resolve("out"));
        Path directory = view.getRoot().resolve("a");
        Path file = directory.resolve("large");

        Files.delete(file);
        Files.createSymbolicLink(file, source.resolve("a/large"));
        assertThatThrownBy(() -> readView(view, 10_000, 1)).isInstanceOf(IOException.class);
        Files.delete(file);
        assertThat(new ProcessBuilder("mkfifo", file.toString()).start().waitFor())
                .isZero();
        assertThatThrownBy(() -> readView(view, 10_000, 1)).isInstanceOf(IOException.class);
        Files.delete(file);
        Files.delete(directory);
        Files.createSymbolicLink(directory, source.resolve("a"));
        assertThatThrownBy(() -> readView(view, 10_000, 1)).isInstanceOf(IOException.class);
    }

    @Test
    void aLenientScanSkipsWhatAnArchiveRejects() throws Exception {
        byte[] archive = pack(source);
        FileTime rootTime = Files.getLastModifiedTime(source);
        Path outside = writeFile(workDirectory, "outside/secret", createRandomBytes(1000, 2));
        Files.createSymbolicLink(source.resolve("exit"), outside.getParent());
        assertThat(new ProcessBuilder("mkfifo", source + "/pipe").start().waitFor())
                .isZero();
        Path renamed = Files.move(Files.setLastModifiedTime(source, rootTime), workDirectory.resolve("renamed"));

        TreeView view = TreeView.scanLeniently(renamed, Path.of("source")).orElseThrow();

        assertThat(readView(view, 0, view.length())).isEqualTo(archive);
        assertThat(TreeView.scanLeniently(renamed.resolve("exit"), Path.of("source")))
                .isEmpty();
        assertThat(TreeView.scanLeniently(renamed.resolve("absent"), Path.of("source")))
                .isEmpty();
    }
}

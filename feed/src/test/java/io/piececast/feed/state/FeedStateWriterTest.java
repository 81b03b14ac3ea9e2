package io.piececast.feed.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.piececast.feed.protocol.FeedSecret;
import io.piececast.feed.state.StateFixture.Layout;
import io.piececast.runtime.state.CorruptStateException;
import io.piececast.runtime.state.StateDirectory;
import io.piececast.runtime.state.StateFullException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FeedStateWriterTest {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;

    /** The directory as a kill would leave it while {@code version} is being added. */
    private record CrashImage(Path root, long version) {}

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<CrashImage> crashImages = new ArrayList<>();
    private StateFixture feed;

    @TempDir
    Path directory;

    private byte[] createBytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private StateFixture open(String name, Layout layout) throws IOException {
        return new StateFixture(directory.resolve(name), layout, Long.MAX_VALUE, () -> {});
    }

    private void captureCrashImage() {
        Path source = directory.resolve("state");
        Path copy = directory.resolve("crash-" + crashImages.size());
        try {
            for (Path file : StateFixture.listFiles(source)) {
                Path target = copy.resolve(source.relativize(file));
                Files.createDirectories(target.getParent());
                Files.copy(file, target);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        crashImages.add(new CrashImage(copy, feed.getVersion()));
    }

    private void assertRestoresExpectedValues(Map<Long, byte[]> restored) {
        restored.forEach((version, value) -> assertThat(Arrays.mismatch(value, feed.getExpectedValue(version)))
                .as("first mismatch in version %d", version)
                .isEqualTo(-1));
    }

    @ParameterizedTest
    @EnumSource
    void aCrashAtAnyStepLeavesTheOldVersionsOrTheNew(Layout layout) throws IOException {
        feed = new StateFixture(directory.resolve("state"), layout, Long.MAX_VALUE, this::captureCrashImage);
        byte[] value = createBytes(70 * KIB);
        feed.addWholeValue(value);
        feed.addChange(createBytes(10));
        feed.addWholeValue(Bytes.concat(createBytes(7), value));
        feed.addWholeValue(new byte[0]);
        feed.addChange(createBytes(10));

        assertThat(crashImages).hasSizeGreaterThan(25);
        for (CrashImage image : crashImages) {
            StateFixture restarted = new StateFixture(image.root(), layout, Long.MAX_VALUE, () -> {});
            assertThat(restarted.getVersion()).isBetween(image.version() - 1, image.version());
            Map<Long, byte[]> restored = restarted.restoreVersions();
            assertThat(restored).hasSize((int) Math.min(restarted.getVersion(), StateFixture.VERSION_COUNT));
            assertRestoresExpectedValues(restored);
        }
    }

    @Test
    void theNextWriteDeletesWhatACrashLeft() throws IOException {
        feed = open("state", Layout.PLAIN);
        Files.write(feed.getPath().resolve("torn.pack"), createBytes(MIB));
        Files.write(feed.getPath().resolve("versions.tmp"), createBytes(3));
        feed.addWholeValue(createBytes(10));
        assertThat(feed.measureBytes()).isLessThan(KIB);
    }

    @ParameterizedTest
    @EnumSource
    void anyChangedTruncatedOrMissingFileIsDetected(Layout layout) throws IOException {
        feed = open("state", layout);
        feed.addWholeValue(createBytes(70 * KIB));
        feed.addChange(createBytes(10));
        List<Path> files = StateFixture.listFiles(feed.getPath()).stream()
                .filter(file -> file.toFile().length() > 0)
                .toList();
        assertThat(files).hasSize(3);
        for (Path file : files) {
            byte[] original = Files.readAllBytes(file);
            for (int count = 0; count < 10; count++) {
                byte[] flipped = original.clone();
                flipped[count == 0 ? original.length - 1 : random.nextInt(original.length)] ^= 1;
                Files.write(file, count == 1 ? Arrays.copyOf(original, original.length / 2) : flipped);
                assertThatThrownBy(feed::restoreVersions).isInstanceOf(CorruptStateException.class);
            }
            Files.delete(file);
            if (!file.endsWith("versions")) {
                assertThatThrownBy(feed::restoreVersions).isInstanceOf(CorruptStateException.class);
            }
            Files.write(file, original);
        }
        assertThat(feed.restoreVersions()).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "ENCRYPTED"})
    void similarVersionsShareTheirBytes(Layout layout) throws IOException {
        feed = open("state", layout);
        byte[] value = createBytes(4 * MIB);
        feed.addWholeValue(value);
        feed.addWholeValue(Bytes.concat(createBytes(7), value));
        value = value.clone();
        value[2 * MIB] ^= 1;
        feed.addWholeValue(value);

        assertThat(feed.measureBytes()).isLessThan(4 * MIB + 400 * KIB);
        assertRestoresExpectedValues(feed.restoreVersions());
    }

    @Test
    void randomEditsAreRestoredAndKeepTheSizeBounded() throws IOException {
        feed = open("state", Layout.PLAIN);
        byte[] value = createBytes(MIB);
        for (int count = 0; count < 40; count++) {
            int offset = random.nextInt(value.length - 64 * KIB);
            int removedCount = random.nextInt(64 * KIB);
            value = Bytes.concat(
                    Arrays.copyOf(value, offset),
                    createBytes(removedCount + random.nextInt(100)),
                    Arrays.copyOfRange(value, offset + removedCount, value.length));
            feed.addWholeValue(value);
            assertThat(feed.measureBytes()).isLessThan(3 * MIB);
            assertRestoresExpectedValues(feed.restoreVersions());
        }
    }

    @Test
    void aChangeIsAppendedUntilARestartWouldBeSlow() throws IOException {
        feed = open("state", Layout.UNPACKED);
        feed.addWholeValue(createBytes(MIB));
        long wholeBytes = feed.measureBytes();
        feed.addChange(createBytes(20));
        assertThat(feed.measureBytes() - wholeBytes).isLessThan(KIB);

        for (int count = 0; count < 45; count++) {
            feed.addChange(createBytes(160 * KIB));
        }
        assertThat(StateFixture.listFiles(feed.getPath())).hasSizeLessThan(15);
        assertRestoresExpectedValues(feed.restoreVersions());
    }

    @Test
    void aFullDirectoryDropsOlderVersionsButNoneForAValueThatCanNeverFit() throws IOException {
        feed = new StateFixture(directory.resolve("state"), Layout.PLAIN, MIB, () -> {});
        for (int count = 0; count < 3; count++) {
            feed.addWholeValue(createBytes(400 * KIB));
        }
        assertThat(feed.restoreVersions()).containsOnlyKeys(2L, 3L);
        assertThatThrownBy(() -> feed.addWholeValue(createBytes(MIB + 1))).isInstanceOf(StateFullException.class);
        assertThat(feed.restoreVersions()).containsOnlyKeys(2L, 3L);

        feed.addWholeValue(createBytes(900 * KIB));
        assertThat(feed.restoreVersions()).containsOnlyKeys(5L);
        assertThat(feed.measureBytes()).isLessThan(MIB);
    }

    @Test
    void anEncryptedStateHasNoPlaintextRepeatsNoNonceAndNeedsItsSecret() throws IOException {
        feed = open("state", Layout.ENCRYPTED);
        feed.addWholeValue("confidential ".repeat(100).getBytes(ISO_8859_1));
        for (Path file : StateFixture.listFiles(feed.getPath())) {
            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("confidential", "packed");
        }
        BlockEnvelope envelope = new BlockEnvelope(StateFixture.SECRET, true);
        assertThat(envelope.wrap(new byte[1], ByteBuffer.allocate(8)))
                .isNotEqualTo(envelope.wrap(new byte[1], ByteBuffer.allocate(8)));

        var files = StateDirectory.open(directory.resolve("state"), Optional.empty(), () -> {})
                .getSubdirectory("feeds", "rules");
        assertThatThrownBy(() -> StoredFeed.read(files, FeedSecret.generate())).hasMessageContaining("another secret");
    }
}

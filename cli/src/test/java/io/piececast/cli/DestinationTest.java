package io.piececast.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.cli.TargetSelector.TargetOptions;
import io.piececast.files.ExtractionTarget;
import io.piececast.files.FilesFormatProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(120)
class DestinationTest {
    private static final TargetOptions DEFAULTS = new TargetOptions(false, false, false);
    private static final TargetOptions FORCE = new TargetOptions(true, false, false);
    private static final TargetOptions FORCE_AS_TARGET = new TargetOptions(true, true, false);
    private static final TargetOptions FOLLOW = new TargetOptions(false, false, true);
    private static final Path NAME = Path.of("model");
    private static final int CONTENT_BYTES = 4 << 20;

    private static BroadcastManager origin;

    @TempDir
    Path workDirectory;

    @TempDir
    Path sourceDirectory;

    private Path directorySource;
    private Path fileSource;
    private Path target;
    private long reusedBytes;

    @BeforeAll
    static void openOrigin() {
        origin = BroadcastManager.open();
    }

    @AfterAll
    static void closeOrigin() {
        origin.close();
    }

    @BeforeEach
    void createSources() throws IOException {
        directorySource = Files.createDirectory(sourceDirectory.resolve(NAME));
        Files.createFile(directorySource.resolve("new"));
        fileSource = Files.writeString(
                Files.createDirectory(sourceDirectory.resolve("other")).resolve(NAME), "new");
        target = workDirectory.resolve(NAME);
    }

    @Test
    void existingDirectoryBecomesTheParentUnlessItIsNamedAsTheTarget() throws IOException {
        Files.writeString(Files.createDirectory(target).resolve("other"), "kept");

        assertThat(deliver(directorySource, target, FORCE)).isEqualTo(target.resolve(NAME));
        assertThat(target.toFile().list()).containsExactlyInAnyOrder("other", "model");
        assertThat(deliver(directorySource, target, FORCE_AS_TARGET)).isEqualTo(target);
        assertThat(target.toFile().list()).containsExactly("new");
    }

    @Test
    void onlyForceReplacesAndItDoesNotMerge() throws IOException {
        Path old = Files.writeString(Files.createDirectory(target).resolve("old"), "old");

        assertThatThrownBy(() -> deliver(directorySource, workDirectory, DEFAULTS))
                .hasMessageContaining("--force");
        assertThat(old).hasContent("old");
        assertThat(deliver(directorySource, workDirectory, FORCE).toFile().list())
                .containsExactly("new");
        assertThat(deliver(fileSource, workDirectory, FORCE)).hasContent("new");
        assertThat(workDirectory.toFile().list()).containsExactly("model");
    }

    @Test
    void linkAtTheTargetIsReplacedAndNeitherFollowedNorRead() throws IOException {
        byte[] content = writeRandomContent();
        Path linkTarget = Files.write(workDirectory.resolve("elsewhere"), content);
        Files.createSymbolicLink(target, linkTarget);

        assertThat(Files.isRegularFile(deliver(fileSource, target, FORCE), NOFOLLOW_LINKS))
                .isTrue();
        assertThat(linkTarget).hasBinaryContent(content);
        assertThat(reusedBytes).isZero();
    }

    @Test
    void forceReusesWhatTheDestinationHolds() throws IOException {
        byte[] content = writeRandomContent();
        Files.write(target, Arrays.copyOfRange(content, 7, content.length));

        assertThat(deliver(fileSource, target, FORCE)).hasBinaryContent(content);
        assertThat(reusedBytes).isGreaterThan(CONTENT_BYTES * 9L / 10);
    }

    @Test
    void aDirectoryIsNeverMissingWhileItIsReplaced() throws Exception {
        deliver(directorySource, target, DEFAULTS);
        AtomicBoolean isDone = new AtomicBoolean();
        CompletableFuture<Boolean> wasMissing = CompletableFuture.supplyAsync(() -> {
            while (!isDone.get()) {
                if (!Files.isDirectory(target)) {
                    return true;
                }
            }
            return false;
        });
        try {
            for (int round = 0; round < 5; round++) {
                deliver(directorySource, target, FORCE_AS_TARGET);
            }
        } finally {
            isDone.set(true);
        }
        assertThat(wasMissing.get()).isFalse();
    }

    @Test
    void fileCreatedDuringTheFetchIsNotOverwritten() throws IOException {
        Destination destination = open(target, DEFAULTS);
        Path staged = destination.extract(NAME, new FixedWriter(new byte[1], false));
        Files.writeString(target, "theirs");

        assertThatThrownBy(() -> destination.commit(staged)).hasMessageContaining("exists");
        assertThat(target).hasContent("theirs");
        assertThat(destination.close()).isPresent();
    }

    @Test
    void failuresKeepTheExistingFileAndAtMostTwoPartialCopies() throws IOException {
        byte[] content = writeRandomContent();
        Files.writeString(target, "old");
        for (int length : new int[] {100, CONTENT_BYTES / 2, 300, 200, 0, 100}) {
            Path partial = failDelivery(Arrays.copyOf(content, length));
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(partial)))
                    .isEqualTo("rwx------");
            try (Stream<Path> paths = Files.walk(partial)) {
                assertThat(paths.filter(path -> path.endsWith(NAME))).hasSizeBetween(1, 2);
            }
        }
        assertThat(target).hasContent("old");

        assertThat(deliver(fileSource, target, FORCE)).hasBinaryContent(content);
        assertThat(reusedBytes).isGreaterThan(CONTENT_BYTES * 4L / 10);
        assertThat(workDirectory.toFile().list()).containsExactly("model");
    }

    @Test
    void theRetriesOfOneRunDoNotAccumulate() throws IOException {
        Destination destination = open(target, FOLLOW);
        for (int retry = 0; retry < 5; retry++) {
            assertThatThrownBy(() -> destination.extract(NAME, new FixedWriter(new byte[1], true)))
                    .hasMessageContaining("No space left on device");
        }

        try (Stream<Path> paths = Files.walk(workDirectory)) {
            assertThat(paths.filter(path -> path.endsWith(NAME))).hasSize(2);
        }
        assertThat(destination.close()).isPresent();
    }

    @Test
    void aPlantedLinkIsNotUsed() throws IOException {
        Path planted = failDelivery(writeRandomContent());
        Path elsewhere = Files.move(planted, workDirectory.resolve("elsewhere"));
        Files.createSymbolicLink(planted, elsewhere);

        assertUnusedAndKept(planted);
    }

    @Test
    void anotherUsersPartialDirectoryIsNotUsed() throws IOException {
        assumeTrue(Files.getAttribute(workDirectory, "unix:uid").equals(0), "only root can change an owner");
        Path planted = failDelivery(writeRandomContent());
        Files.setAttribute(planted, "unix:uid", 12345);

        assertUnusedAndKept(planted);
    }

    @Test
    void aLaterExtractionInterruptsAStalledOne() throws Exception {
        Destination destination = open(target, FOLLOW);
        CountDownLatch started = new CountDownLatch(1);
        CompletableFuture<Path> stalled =
                CompletableFuture.supplyAsync(() -> destination.extract(NAME, new FixedWriter(new byte[1], false) {
                    @Override
                    public Path copyInto(Path directory) throws IOException {
                        started.countDown();
                        try {
                            new CountDownLatch(1).await();
                        } catch (InterruptedException e) {
                            throw new IOException("interrupted", e);
                        }
                        return directory;
                    }
                }));
        started.await();

        destination.commit(destination.extract(NAME, new FixedWriter(new byte[2], false)));

        assertThatThrownBy(stalled::get).hasMessageContaining("interrupted");
        assertThat(target).hasSize(2);
        assertThat(destination.close()).isEmpty();
    }

    @Test
    void followRecognizesOnlyItsOwnCopyAfterARestart() throws IOException {
        Path foreign = Files.createDirectories(workDirectory.resolve("parent").resolve(NAME));
        assertThatThrownBy(() -> deliver(directorySource, foreign.getParent(), FOLLOW))
                .hasMessageContaining("--force");

        assertThat(deliver(directorySource, target, FOLLOW)).isEqualTo(target);
        assertThat(deliver(directorySource, target, FOLLOW)).isEqualTo(target);
        assertThat(deliver(directorySource, workDirectory, FOLLOW)).isEqualTo(target);
        assertThat(target.toFile().list()).containsExactly("new");

        Files.move(target, workDirectory.resolve("saved"));
        Files.move(foreign, target);
        assertThatThrownBy(() -> deliver(directorySource, target, new TargetOptions(true, false, true)))
                .hasMessageContaining("is no longer the copy");
    }

    private void assertUnusedAndKept(Path planted) throws IOException {
        List<String> plantedNames = List.of(planted.toFile().list());

        assertThat(deliver(fileSource, target, DEFAULTS)).hasSameBinaryContentAs(fileSource);
        assertThat(reusedBytes).isZero();
        assertThat(planted.toFile().list()).containsExactlyInAnyOrderElementsOf(plantedNames);
    }

    private byte[] writeRandomContent() throws IOException {
        byte[] content = new byte[CONTENT_BYTES];
        new Random(1).nextBytes(content);
        Files.write(fileSource, content);
        return content;
    }

    /** Returns the partial directory. */
    private Path failDelivery(byte[] writtenBytes) {
        Destination destination = open(target, FORCE);
        assertThatThrownBy(() -> destination.extract(NAME, new FixedWriter(writtenBytes, true)))
                .hasMessageContainingAll("Cannot write to", "No space left on device");
        return destination.close().orElseThrow();
    }

    private Path deliver(Path source, Path argument, TargetOptions options) {
        Destination destination = open(argument, options);
        try (BroadcastManager receiver = BroadcastManager.builder()
                .plugin(new FilesFormatProvider(destination))
                .set("piececast.host.sharing", "false")
                .open()) {
            Path staged =
                    receiver.<Path>resolve(origin.broadcastFile(source).token()).value();
            reusedBytes = receiver.counters().getOrDefault(Counter.BYTES_REUSED, 0L);
            return destination.commit(staged);
        } finally {
            var _ = destination.close();
        }
    }

    private static Destination open(Path argument, TargetOptions options) {
        return new Destination(new TargetSelector(argument.toString(), options));
    }

    private static class FixedWriter implements ExtractionTarget.CopyWriter {
        private final byte[] content;
        private final boolean fails;
        private Path copy = NAME;

        FixedWriter(byte[] content, boolean fails) {
            this.content = content;
            this.fails = fails;
        }

        @Override
        public Path copyInto(Path directory) throws IOException {
            copy = Files.write(directory.resolve(NAME), content);
            if (fails) {
                throw new IOException("No space left on device");
            }
            return copy;
        }

        @Override
        public void moveTo(Path path, boolean replace) throws IOException {
            Files.move(copy, path);
        }
    }
}

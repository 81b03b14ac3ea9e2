package io.piececast.core.scenarios;

import static io.piececast.core.scenarios.FileTrees.describeTree;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedPin;
import io.piececast.FeedReader;
import io.piececast.spi.HostFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class FileFeedTest extends ScenarioSupport {
    private static final List<String> NAMES = List.of("a", "b", "c", "d");

    @TempDir
    Path workDirectory;

    private Path source;

    @BeforeEach
    void createSourceDirectory() throws IOException {
        source = Files.createDirectory(workDirectory.resolve("model"));
    }

    @Test
    void unchangedMovedAndCopiedFilesAreNotSent() throws Exception {
        Files.write(source.resolve("kept"), randomBytes(MIB));
        Files.write(source.resolve("moved"), randomBytes(MIB + 1));
        Files.writeString(source.resolve("changed"), "old");
        Feed<Path> feed = open().feed("model");
        BroadcastManager receiver = open();
        FeedReader<Path> reader = receiver.follow(feed.token());
        FeedPin<Path> first = closeAfterTest(reader.pin(feed.publish(source)));
        Map<String, String> firstTree = describeTree(source);
        long firstFetchBytes = getFetchedBytes(receiver);

        Files.move(
                source.resolve("moved"),
                Files.createDirectory(source.resolve("inner")).resolve("renamed"));
        assertThat(Files.copy(source.resolve("kept"), source.resolve("duplicate"))
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        Files.writeString(source.resolve("changed"), "new");
        Path second = reader.await(feed.publish(source));

        assertThat(describeTree(second)).isEqualTo(describeTree(source));
        assertThat(firstFetchBytes).isGreaterThan(2 * MIB);
        // The chunks that span the ends of the files are new.
        assertThat(getFetchedBytes(receiver) - firstFetchBytes).isLessThan(PIECE_SIZE);
        assertThat(Files.isSameFile(first.value().resolve("kept"), second.resolve("kept")))
                .isTrue();
        assertThat(describeTree(first.value())).isEqualTo(firstTree);
        assertThat(describeTree(reader.await(feed.rollback()))).isEqualTo(firstTree);
    }

    @Test
    void onlyChangesAreSentWhateverFormatIsSetForOtherValues() throws Exception {
        Files.write(source.resolve("kept"), randomBytes(MIB));
        Feed<Path> feed = open("format=object").feed("model");
        BroadcastManager receiver = open();
        FeedReader<Path> reader = receiver.follow(feed.token());
        reader.await(feed.publish(source));
        Files.writeString(source.resolve("added"), "new");

        assertThat(describeTree(reader.await(feed.publish(source)))).isEqualTo(describeTree(source));
        assertThat(getFetchedBytes(receiver)).isLessThan(MIB + PIECE_SIZE);
    }

    @Test
    void aFileMayBecomeADirectoryAndBack() throws Exception {
        Path file = Files.write(source.resolve("only"), randomBytes(PIECE_SIZE));
        Feed<Path> feed = open().feed("model");
        FeedReader<Path> reader = open().follow(feed.token());
        for (Path version : List.of(file, file, source, file)) {
            assertThat(describeTree(reader.await(feed.publish(version)))).isEqualTo(describeTree(version));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyVersionEqualsAFullFetchAndNoFileLeaks(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        BroadcastManager origin = open("feed.linger=0s");
        BroadcastManager receiver = open("feed.linger=0s");
        Feed<Path> feed = origin.feed("model");
        FeedReader<Path> reader = receiver.follow(feed.token());
        for (int round = 0; round < 25; round++) {
            for (int editCount = random.nextInt(6); editCount > 0; editCount--) {
                applyRandomEdit(random);
            }
            long version = feed.publish(source);
            Broadcast<Path> full = origin.broadcastFile(source);
            try (FeedPin<Path> patched = reader.pin(version)) {
                assertThat(describeTree(patched.value()))
                        .as("round %d", round)
                        .isEqualTo(describeTree(resolveAt(receiver, full).value()))
                        .isEqualTo(describeTree(source));
            }
            full.destroy();
        }
        BroadcastManager lateReceiver = open();
        assertThat(describeTree(lateReceiver.<Path>follow(feed.token()).value()))
                .isEqualTo(describeTree(source));
        List.of(lateReceiver, receiver, origin).forEach(BroadcastManager::close);
        waitUntil(() -> assertThat(directory).isEmptyDirectory());
    }

    /** Few names and contents of one size, so that paths change type and contents recur. */
    private void applyRandomEdit(SplittableRandom random) throws IOException {
        List<Path> paths;
        try (Stream<Path> walk = Files.walk(source)) {
            paths = walk.sorted().toList();
        }
        List<Path> directories = paths.stream()
                .filter(path -> Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
                .toList();
        Path target = pickRandom(directories, random).resolve(pickRandom(NAMES, random));
        Path other = pickRandom(paths, random);
        HostFolder.deleteTree(target);
        switch (random.nextInt(8)) {
            case 0 -> {}
            case 1, 2 -> Files.createDirectory(target);
            case 3 -> Files.createSymbolicLink(target, Path.of(pickRandom(NAMES, random)));
            case 4 -> {
                if (!target.startsWith(other) && !other.startsWith(target)) {
                    Files.move(other, target);
                }
            }
            default ->
                Files.writeString(target, pickRandom(NAMES, random).repeat(500 * random.nextInt(3)))
                        .toFile()
                        .setExecutable(random.nextInt(4) == 0);
        }
    }

    private static <T> T pickRandom(List<T> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }
}

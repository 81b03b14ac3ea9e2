package io.piececast.core.scenarios;

import static io.piececast.core.scenarios.FileTrees.describeTree;
import static io.piececast.core.scenarios.FileTrees.writeFile;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.spi.HostFolder;
import io.piececast.table.BroadcastTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Local copies that another program deletes or modifies. */
@DisabledOnOs(OS.WINDOWS)
class CorruptCopyTest extends ScenarioSupport {
    enum Corruption {
        FILE_DELETED,
        FILE_OVERWRITTEN,
        STORE_DELETED
    }

    @TempDir
    Path source;

    @BeforeEach
    void writeSource() throws IOException {
        writeFile(source, "constant", "same");
        writeFile(source, "variable", "1");
        closeAfterTest(new LogCapture());
    }

    @ParameterizedTest
    @EnumSource
    void aBroadcastIsFetchedAgainAfterUnpersistAndForANewHandle(Corruption corruption) throws Exception {
        BroadcastManager receiver = open();
        Broadcast<Path> handle = resolveAt(receiver, open().broadcastFile(source));
        Path first = handle.value();

        corrupt(first, corruption);
        handle.unpersist(true);
        assertThat(describeTree(handle.value())).isEqualTo(describeTree(source));

        corrupt(handle.value(), corruption);
        assertThat(describeTree(resolveAt(receiver, handle).value())).isEqualTo(describeTree(source));
    }

    @Test
    void aNewManagerDoesNotReuseAnIncompleteCopyOfItsHost() throws Exception {
        Broadcast<Path> broadcast = open(SAME_HOST).broadcastFile(source);
        Path first = broadcast.value();
        corrupt(first, Corruption.FILE_DELETED);

        assertThat(describeTree(resolveAt(open(SAME_HOST), broadcast).value())).isEqualTo(describeTree(source));
        assertThat(first.resolve("variable")).hasContent("1");
    }

    @Test
    void aNewManagerDoesNotReuseIncompleteFilesOfATable() throws Exception {
        Broadcast<BroadcastTable<String, String>> broadcast =
                open(SAME_HOST).broadcast(BroadcastTable.copyOf(Map.of("key", "value")));
        assertThat(broadcast.value().get("key")).isEqualTo("value");
        Files.delete(listFiles(directory).stream()
                .filter(file -> file.endsWith("table"))
                .findFirst()
                .orElseThrow());

        assertThat(resolveAt(open(SAME_HOST), broadcast).value().get("key")).isEqualTo("value");
    }

    @ParameterizedTest
    @EnumSource
    void aFeedRecoversAtItsReaders(Corruption corruption, @TempDir Path publisherStore) throws Exception {
        Feed<Path> feed = open("store.dir=" + publisherStore).feed("model");
        BroadcastManager receiver = open();
        FeedReader<Path> reader = receiver.follow(feed.token());
        corrupt(reader.await(feed.publish(source)), corruption);
        writeFile(source, "variable", "2");

        Path second = reader.await(feed.publish(source));
        assertThat(describeTree(second)).isEqualTo(describeTree(source));

        corrupt(second, corruption);
        assertThat(describeTree(receiver.<Path>follow(feed.token()).value())).isEqualTo(describeTree(source));
    }

    @ParameterizedTest
    @EnumSource
    void aFeedRecoversAtItsPublisher(Corruption corruption) throws Exception {
        Feed<Path> feed = open().feed("model");
        FeedReader<Path> remote = open().follow(feed.token());
        feed.publish(source);
        writeFile(source, "variable", "2");
        long version = feed.publish(source);
        Map<String, String> expectedAfterRollback = describeTree(remote.await(version));
        corrupt(feed.reader().await(version), corruption);
        // Equal to the overwritten file, so that a comparison with the corrupt copy finds no change.
        writeFile(source, "constant", "SAME");

        assertThat(describeTree(remote.await(feed.publish(source)))).isEqualTo(describeTree(source));
        assertThat(describeTree(remote.await(feed.rollback()))).isEqualTo(expectedAfterRollback);
    }

    @Test
    void aTableFeedDoesNotBuildOnOverwrittenFiles(@TempDir Path publisherStore) throws Exception {
        Map<String, String> entries = new HashMap<>();
        IntStream.range(0, 100).forEach(index -> entries.put("key" + index, "original"));
        Feed<BroadcastTable<String, String>> feed =
                open("store.dir=" + publisherStore).feed("table");
        FeedReader<BroadcastTable<String, String>> reader = open().follow(feed.token());
        reader.await(feed.publish(BroadcastTable.copyOf(entries)));
        for (Path file : listFiles(directory)) {
            if (file.getParent().endsWith("files")) {
                String content = Files.readString(file, ISO_8859_1).replace("original", "modified");
                Files.writeString(file, content, ISO_8859_1, StandardOpenOption.WRITE);
            }
        }
        assertThat(reader.value().get("key1")).isEqualTo("modified");
        entries.put("added", "value");

        assertThat(reader.await(feed.publish(BroadcastTable.copyOf(entries))).get("key1"))
                .isEqualTo("original");
    }

    private void corrupt(Path copy, Corruption corruption) throws IOException {
        Path file = copy.resolve("constant");
        assertThat(copy.toFile().setWritable(true) && file.toFile().setWritable(true))
                .isTrue();
        switch (corruption) {
            case FILE_DELETED -> Files.delete(file);
            case FILE_OVERWRITTEN -> Files.writeString(file, "SAME");
            case STORE_DELETED -> {
                try (Stream<Path> entries = Files.list(directory)) {
                    entries.forEach(HostFolder::deleteTree);
                }
            }
        }
    }
}

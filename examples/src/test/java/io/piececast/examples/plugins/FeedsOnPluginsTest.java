package io.piececast.examples.plugins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Feeds need nothing from a factory or a transport beyond its SPI. */
@Timeout(60)
class FeedsOnPluginsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"torrent, aeron", "torrent, socket", "directory, netty"})
    void aReaderFollows(String factory, String transport) {
        BroadcastManager.Builder builder = BroadcastManager.builder()
                .set("piececast.factory", factory)
                .set("piececast.transport", transport)
                .set("piececast.host.sharing", "false")
                .set("piececast.store.dir", directory.toString())
                .set("piececast.factory.directory.path", directory.toString());
        try (BroadcastManager origin = builder.open();
                BroadcastManager receiver = builder.open()) {
            Feed<String> feed = origin.feed("words");
            FeedReader<String> reader = receiver.follow(feed.token());
            for (String word : List.of("a", "b", "c", "d")) {
                assertThat(reader.await(feed.publish(word))).isEqualTo(word);
            }
            assertThat(reader.await(feed.rollback())).isEqualTo("c");
        }
    }

    @Test
    void filesAndTableChangesWorkUnderAnotherFactory(@TempDir Path source) throws IOException {
        try (BroadcastManager origin = createDirectoryBuilder().open();
                BroadcastManager receiver = createDirectoryBuilder().open()) {
            Feed<Path> files = origin.feed("files");
            FeedReader<Path> fileReader = receiver.follow(files.token());
            Feed<BroadcastTable<Integer, String>> table = origin.feed("table");
            FeedReader<Map<Integer, String>> tableReader = receiver.follow(table.token());
            Map<Integer, String> entries = new HashMap<>();
            IntStream.range(0, 1000).forEach(key -> entries.put(key, "value " + key));
            table.publish(BroadcastTable.copyOf(entries));
            Files.write(source.resolve("unchanged"), new byte[100_000]);
            for (String word : List.of("first", "second version", "the third version")) {
                Files.writeString(source.resolve("word"), word);
                assertThat(fileReader.await(files.publish(source)).resolve("word"))
                        .hasContent(word);
                entries.put(1, word);
                long version = table.publishChange(new TableChanges<Integer, String>().put(1, word));
                assertThat(tableReader.await(version)).isEqualTo(entries);
            }
        }
    }

    @Test
    void aFactoryThatWritesPlaintextIsRejectedWherePlaintextIsForbidden() {
        BroadcastManager.Builder strict = createDirectoryBuilder().set("piececast.store.plaintext", "false");
        assertThatThrownBy(strict::open)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("piececast.store.plaintext=false", "'directory' does not enforce");
        try (BroadcastManager origin = createDirectoryBuilder().open();
                BroadcastManager receiver =
                        strict.set("piececast.factory", "torrent").open()) {
            String token = origin.broadcast("value").token();
            assertThatThrownBy(() -> receiver.resolve(token).value()).isInstanceOf(ConfigException.class);
        }
    }

    private BroadcastManager.Builder createDirectoryBuilder() {
        return BroadcastManager.builder()
                .set("piececast.factory", "directory")
                .set("piececast.store.dir", directory.toString())
                .set("piececast.factory.directory.path", directory.toString());
    }
}

package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.spi.HostFolder;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** State directories of format 1, which every later release must open. Never write them again. */
class FeedStateFormatTest extends FeedScenario {
    private static final Path FIXTURES = Path.of("src/test/resources/state-1");

    @TempDir
    Path state;

    /** Writes the fixtures of the current format under the directory {@code args[0]}. */
    public static void main(String[] args) throws IOException {
        for (boolean isPlaintext : List.of(true, false)) {
            Path root = Path.of(args[0], isPlaintext ? "plain" : "encrypted");
            Path scratch = Files.createTempDirectory("piececast-fixture");
            String[] settings = {"state.dir=" + root, "store.plaintext=" + isPlaintext};
            try (BroadcastManager publisher =
                    createBuilder(scratch.toString(), settings).open()) {
                Feed<List<String>> rules = publisher.feed("rules");
                Feed<BroadcastTable<String, Long>> stock = publisher.feed("stock");
                for (String rule : List.of("old", "new")) {
                    rules.publish(new ArrayList<>(List.of(rule)));
                }
                storeAtReader(rules, scratch, settings);
                stock.publish(BroadcastTable.copyOf(Map.of("bolts", 1L, "nuts", 2L)));
                storeAtReader(stock, scratch, settings);
                stock.publishChange(
                        new TableChanges<String, Long>().put("rivets", 3L).remove("nuts"));
                storeAtReader(stock, scratch, settings);
                if (isPlaintext) {
                    Path source = Files.createDirectory(scratch.resolve("model"));
                    Files.writeString(source.resolve("labels"), "cat");
                    publisher.feed("model").publish(source);
                    storeAtReader(publisher.feed("model"), scratch, settings);
                }
            }
            HostFolder.deleteTree(scratch);
        }
    }

    private static void storeAtReader(Feed<?> feed, Path scratch, String[] settings) {
        try (BroadcastManager reader =
                createBuilder(scratch.toString(), settings).open()) {
            reader.follow(feed.token()).await(feed.status().version());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "encrypted"})
    void publishersAndReadersStartFromIt(String name) throws IOException {
        Path fixture = FIXTURES.resolve(name);
        for (Path file : listFiles(fixture)) {
            Path copy = state.resolve(fixture.relativize(file).toString());
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
        boolean isPlaintext = name.equals("plain");
        String stateSetting = "state.dir=" + state;
        String plaintextSetting = "store.plaintext=" + isPlaintext;
        BroadcastManager publisher = open(stateSetting, plaintextSetting, "bind.port=" + findFreePort());
        BroadcastManager restarted = open(stateSetting, plaintextSetting);

        for (BroadcastManager receiver : List.of(restarted, open())) {
            assertThat(readLatest(receiver, publisher.feed("rules"))).isEqualTo(List.of("new"));
            assertThat(readLatest(receiver, publisher.feed("stock"))).isEqualTo(Map.of("bolts", 1L, "rivets", 3L));
            if (isPlaintext) {
                assertThat(((Path) readLatest(receiver, publisher.feed("model"))).resolve("labels"))
                        .hasContent("cat");
            }
        }
        assertThat(getFetchedBytes(restarted)).isZero();

        assertThat(publisher.feed("rules").rollback()).isEqualTo(3);
        assertThat(publisher.feed("stock").rollback()).isEqualTo(3);
        assertThat(readLatest(restarted, publisher.feed("rules"))).isEqualTo(List.of("old"));
        assertThat(readLatest(restarted, publisher.feed("stock"))).isEqualTo(Map.of("bolts", 1L, "nuts", 2L));
    }

    private Object readLatest(BroadcastManager receiver, Feed<Object> feed) {
        assertThat(feed.status().lastError()).isEmpty();
        FeedReader<Object> reader = closeAfterTest(receiver.follow(feed.token()));
        return reader.await(feed.status().version());
    }
}

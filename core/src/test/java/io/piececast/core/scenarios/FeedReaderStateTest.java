package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.FeedSetUp;
import io.piececast.FetchException;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableChanges;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers that restart from their state directory. */
class FeedReaderStateTest extends FeedStateScenario {
    private static final FeedSetUp<String, String> REJECT_BAD = value -> {
        if (value.startsWith("bad")) {
            throw new IllegalArgumentException(value);
        }
        return value;
    };

    /** Reads the latest version with a manager that then closes. */
    private void storeLatestVersion(Feed<?> feed, String... settings) {
        try (BroadcastManager manager = startReader(settings)) {
            manager.follow(feed.token()).await(feed.status().version());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"store.plaintext=true", "store.plaintext=false"})
    void aTableStartsStaleWithoutItsPublisherAndCatchesUpByEntry(String setting) throws IOException {
        BroadcastManager first = startPublisher();
        Feed<BroadcastTable<String, Long>> firstFeed = first.feed("stock");
        Map<String, Long> expected = createEntries();
        try (BroadcastManager manager = startReader(setting)) {
            FeedReader<Object> reader = manager.follow(firstFeed.token());
            reader.await(firstFeed.publish(createTable()));
            reader.await(firstFeed.publishChange(new TableChanges<String, Long>().remove("key-0")));
            expected.remove("key-0");
        }
        firstFeed.publishChange(new TableChanges<String, Long>().put("missed", 1L));
        first.close();
        assertThat(readAllFiles(getReaderState()).contains("key-19999")).isEqualTo(setting.endsWith("true"));

        BroadcastManager restarted = startReader(setting);
        FeedReader<Map<String, Long>> reader = restarted.follow(firstFeed.token());
        assertThat(expected.equals(reader.value())).isTrue();
        assertThat(reader.status().version()).isEqualTo(2);
        assertThat(reader.status().stale()).isTrue();
        assertThat(getLastError(reader)).startsWith("Version 2 is from the state directory");

        startPublisher().feed("stock");
        expected.put("missed", 1L);
        assertThat(expected.equals(reader.await(3))).isTrue();
        assertThat(reader.status().stale()).isFalse();
        assertThat(getFetchedBytes(restarted)).isLessThan(4 * KIB);
    }

    @Test
    void anArrayIsConfirmedWithNoFetchAndThenUpdatedByContent() {
        Feed<byte[]> feed = startPublisher().feed("bytes");
        byte[] value = randomBytes(4 * MIB);
        feed.publish(value);
        storeLatestVersion(feed);

        BroadcastManager restarted = startReader();
        FeedReader<byte[]> reader = restarted.follow(feed.token());
        assertIsRandom(reader.value(), 4 * MIB);
        waitUntil(() -> assertThat(reader.status().stale()).isFalse());
        assertThat(getFetchedBytes(restarted)).isZero();

        value[MIB] ^= 1;
        assertThat(Arrays.mismatch(reader.await(feed.publish(value)), value)).isEqualTo(-1);
        assertThat(getFetchedBytes(restarted)).isLessThan(200 * KIB);
    }

    @Test
    void aDirectoryStartsWithoutItsPublisherAndCatchesUpByContent() throws IOException {
        Path source = Files.createDirectory(workDirectory.resolve("model"));
        Files.write(source.resolve("weights"), randomBytes(4 * MIB));
        BroadcastManager first = startPublisher();
        Feed<Path> firstFeed = first.feed("model");
        firstFeed.publish(source);
        storeLatestVersion(firstFeed);
        first.close();

        BroadcastManager restarted = startReader();
        FeedReader<Path> reader = restarted.follow(firstFeed.token());
        assertThat(FileTrees.describeTree(reader.value())).isEqualTo(FileTrees.describeTree(source));
        Files.writeString(source.resolve("labels"), "cat");
        long version = startPublisher().<Path>feed("model").publish(source);
        assertThat(FileTrees.describeTree(reader.await(version))).isEqualTo(FileTrees.describeTree(source));
        assertThat(getFetchedBytes(restarted)).isLessThan(200 * KIB);
    }

    @Test
    void readersOfOneHostStoreAndRestoreFilesThatAnotherHasUnpacked() throws IOException {
        Path source = Files.write(workDirectory.resolve("weights"), randomBytes(MIB));
        BroadcastManager publisher = startPublisher();
        Feed<Path> feed = publisher.feed("model");
        feed.publish(source);
        open(SAME_HOST).follow(feed.token()).value();
        storeLatestVersion(feed, SAME_HOST);
        publisher.close();

        for (int count = 0; count < 2; count++) {
            assertIsRandom(
                    Files.readAllBytes(
                            startReader(SAME_HOST).<Path>follow(feed.token()).value()),
                    MIB);
        }
    }

    @Test
    void aVersionWhoseSetUpFailedIsNotStored() {
        BroadcastManager publisher = startPublisher();
        Feed<String> feed = publisher.feed("rules");
        try (BroadcastManager manager = startReader()) {
            FeedReader<String> reader = manager.<String>follow(feed.token()).withSetUp("check", REJECT_BAD);
            reader.await(feed.publish("good"));
            feed.publish("bad");
            waitUntil(() -> assertThat(getLastError(reader)).contains("bad"));
        }
        publisher.close();
        assertThat(startReader()
                        .<String>follow(feed.token())
                        .withSetUp("check", REJECT_BAD)
                        .value())
                .isEqualTo("good");
    }

    @Test
    void aStoredVersionWhoseSetUpFailsNowIsReplacedByTheLatest() {
        Feed<String> feed = startPublisher().feed("rules");
        feed.publish("bad");
        storeLatestVersion(feed);
        feed.publish("good");
        assertThat(startReader()
                        .<String>follow(feed.token())
                        .withSetUp("check", REJECT_BAD)
                        .value())
                .isEqualTo("good");
    }

    @Test
    void aCorruptCopyIsFetchedAgainAndRepaired() throws IOException {
        BroadcastManager publisher = startPublisher();
        Feed<BroadcastTable<String, Long>> feed = publisher.feed("stock");
        feed.publish(createTable());
        storeLatestVersion(feed);
        corruptValues(getReaderState());

        try (BroadcastManager restarted = startReader()) {
            assertThat(createEntries().equals(restarted.follow(feed.token()).value()))
                    .isTrue();
            assertThat(getFetchedBytes(restarted)).isGreaterThan(100 * KIB);
        }
        publisher.close();
        assertThat(createEntries().equals(startReader().follow(feed.token()).value()))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"serializer.allow=java.lang.Integer", "format.allow=files", "value.max.size=4"})
    void aStoredValueObeysTheRestrictionsOfAFetch(String setting) {
        BroadcastManager publisher = startPublisher();
        Feed<List<String>> feed = publisher.feed("rules");
        feed.publish(new ArrayList<>(List.of("a rule")));
        storeLatestVersion(feed);
        publisher.close();

        FeedReader<Object> reader = startReader(setting).follow(feed.token());
        waitUntil(() -> assertThat(getLastError(reader)).contains("unreachable"));
        assertThatThrownBy(() -> reader.await(1, Duration.ZERO)).isInstanceOf(FetchException.class);
        assertThat(startReader().follow(feed.token()).value()).isEqualTo(List.of("a rule"));
    }

    @Test
    void readersDoNotWaitForASuspendedJvmThatHoldsTheLock() throws Exception {
        Feed<String> feed = startPublisher().feed("rules");
        feed.publish("first");
        storeLatestVersion(feed);
        String lockFile = listFiles(getReaderState()).stream()
                .filter(file -> file.endsWith("lock"))
                .findFirst()
                .orElseThrow()
                .toString();
        RemoteJvm holder = launchJvm();
        holder.run(() -> System.getProperties()
                .put(
                        "lock",
                        FileChannel.open(Path.of(lockFile), StandardOpenOption.WRITE)
                                .lock()));
        holder.sendSignal("STOP");

        FeedReader<String> reader = startReader().follow(feed.token());
        assertThat(reader.value()).isEqualTo("first");
        assertThat(reader.await(feed.publish("second"))).isEqualTo("second");
        storeLatestVersion(feed);
        assertThat(readAllFiles(getReaderState())).doesNotContain("second");

        holder.kill();
        // The files may be replaced while they are read.
        waitUntil(() -> assertThatCode(
                        () -> assertThat(readAllFiles(getReaderState())).contains("second"))
                .doesNotThrowAnyException());
    }

    @Test
    void aForeignDirectoryIsAClearError() throws IOException {
        Files.writeString(Files.createDirectory(getReaderState()).resolve("notes.txt"), "mine");
        String token = startPublisher().feed("rules").token();
        assertThatThrownBy(() -> startReader().follow(token).value())
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("notes.txt");
    }
}

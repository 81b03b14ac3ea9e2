package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.table.BroadcastTable;
import io.piececast.table.TableChanges;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Publishers that restart from their state directory. */
class FeedPublisherStateTest extends FeedStateScenario {
    private static Feed<BroadcastTable<String, Long>> getStockFeed() {
        return BroadcastManager.getDefault().feed("stock");
    }

    private static TableChanges<String, Long> createChange(long value) {
        return new TableChanges<String, Long>().put("counter", value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"feed.history=2", SECRET_SETTING, "store.plaintext=false"})
    void aRestartKeepsTheTokenTheVersionsAndTheHistory(String setting) {
        BroadcastManager first = startPublisher(setting);
        Feed<byte[]> firstFeed = first.feed("bytes");
        long oldest = firstFeed.publish(randomBytes(MIB));
        firstFeed.publish(randomBytes(KIB));
        long latest = firstFeed.publish(randomBytes(MIB + 1));
        BroadcastManager receiver = openIsolatedManager();
        FeedReader<byte[]> reader = receiver.follow(firstFeed.token());
        reader.await(latest);
        first.close();
        long fetchedBytes = getFetchedBytes(receiver);

        Feed<byte[]> feed = startPublisher(setting).feed("bytes");
        assertThat(feed.token()).isEqualTo(firstFeed.token());
        waitUntil(() -> assertThat(feed.followers()).hasSize(1));
        assertThat(feed.status().version()).isEqualTo(latest);
        assertThat(feed.publish(randomBytes(MIB + 1))).isEqualTo(latest);
        assertIsRandom(openReader(feed).value(), MIB + 1);
        assertThat(getFetchedBytes(receiver)).isEqualTo(fetchedBytes);

        assertThat(feed.rollback(oldest)).isEqualTo(latest + 1);
        assertIsRandom(reader.await(latest + 1), MIB);
    }

    @Test
    void aTablesChangesAndRollbackSurviveARestart() {
        BroadcastManager first = startPublisher();
        Feed<BroadcastTable<String, Long>> firstFeed = first.feed("stock");
        firstFeed.publish(createTable());
        IntStream.rangeClosed(1, 70).forEach(value -> firstFeed.publishChange(createChange(value)));
        first.close();

        Feed<BroadcastTable<String, Long>> feed = startPublisher().feed("stock");
        FeedReader<BroadcastTable<String, Long>> reader = openReader(feed);
        Map<String, Long> expected = createEntries();
        expected.put("counter", 70L);
        assertThat(expected.equals(reader.await(71))).isTrue();
        assertThat(reader.await(feed.rollback()).get("counter")).isEqualTo(69);
        assertThat(reader.await(feed.publishChange(createChange(0))).get("counter"))
                .isZero();
        assertThat(feed.status().version()).isEqualTo(73);
    }

    @Test
    void anUnchangedPathGivesNoNewVersionAfterARestart() throws IOException {
        Path source = Files.createDirectory(workDirectory.resolve("model"));
        Files.write(source.resolve("weights"), randomBytes(MIB));
        try (BroadcastManager first = startPublisher()) {
            first.<Path>feed("model").publish(source);
        }
        try (BroadcastManager second = startPublisher()) {
            assertThat(second.<Path>feed("model").publish(source)).isEqualTo(1);
        }

        Files.writeString(source.resolve("labels"), "cat");
        Feed<Path> feed = startPublisher().feed("model");
        FeedReader<Path> reader = openReader(feed);
        assertThat(feed.publish(source)).isEqualTo(2);
        assertThat(reader.await(2).resolve("labels")).hasContent("cat");
        Path rolledBack = reader.await(feed.rollback());
        assertThat(rolledBack.toFile().list()).containsExactly("weights");
        assertIsRandom(Files.readAllBytes(rolledBack.resolve("weights")), MIB);
    }

    @Test
    void aKilledPublisherKeepsEveryVersionThatItAcknowledged() throws Exception {
        RemoteJvm killed = launchJvm(listPublisherSettings());
        String token = killed.call(() -> {
            getStockFeed().publish(BroadcastTable.copyOf(Map.of("counter", 1L)));
            Thread.ofPlatform().daemon().start(() -> {
                for (long value = 2; ; value++) {
                    getStockFeed().publishChange(createChange(value));
                }
            });
            return getStockFeed().token();
        });
        assertThatThrownBy(() -> startPublisher().feed("stock")).hasMessageContaining("already published");
        FeedReader<Map<String, Long>> reader = openIsolatedManager().follow(token);
        reader.await(20);
        long announced = reader.status().version();
        killed.kill();

        Feed<BroadcastTable<String, Long>> feed = startPublisher().feed("stock");
        assertThat(feed.token()).isEqualTo(token);
        long counter = openReader(feed).value().get("counter");
        assertThat(counter).isGreaterThanOrEqualTo(announced - 1);
        waitUntil(() -> assertThat(reader.value()).isEqualTo(Map.of("counter", counter)));
    }

    @Test
    void aSecondPublisherIsRejectedUntilTheFirstCloses() {
        Feed<String> first = startPublisher().feed("rules");
        BroadcastManager second = startPublisher();
        assertThatThrownBy(() -> second.feed("rules")).hasMessageContaining("already published");
        Feed<String> other = second.feed("other");
        other.publish("kept");
        other.close();
        assertThat(openReader(second.<String>feed("other")).value()).isEqualTo("kept");
        assertThat(openReader(first).await(first.publish("still ours"))).isEqualTo("still ours");
    }

    @Test
    void aStoredPortThatIsTakenGivesAClearError() throws IOException {
        int port = findFreePort();
        try (BroadcastManager first = startPublisher("bind.port=" + port)) {
            first.feed("rules").publish("a");
        }
        BroadcastManager second = startPublisher();
        try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> second.feed("rules"))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContainingAll("port " + port, "which its tokens name");
        }
        // The origin now has another port.
        second.broadcast("unrelated");
        assertThat(openReader(second.<String>feed("rules")).value()).isEqualTo("a");
    }

    @Test
    void aVersionThatDoesNotFitIsServedAndNoOlderOneReturns() {
        BroadcastManager first = startPublisher("state.disk=1MiB");
        Feed<byte[]> firstFeed = first.feed("bytes");
        firstFeed.publish(randomBytes(KIB));
        FeedReader<byte[]> reader = openReader(firstFeed);
        assertIsRandom(reader.await(firstFeed.publish(randomBytes(2 * MIB))), 2 * MIB);
        assertThat(firstFeed.status().lastError().orElseThrow()).contains("piececast.state.disk");
        first.close();

        Feed<byte[]> feed = startPublisher("state.disk=1MiB").feed("bytes");
        assertThat(feed.status().version()).isZero();
        long next = feed.publish(randomBytes(2 * KIB));
        assertThat(next).isGreaterThan(2);
        assertIsRandom(reader.await(next), 2 * KIB);
        assertThat(feed.status().lastError()).isEmpty();
    }

    @Test
    void corruptVersionsAreReportedAndACorruptIdentityIsAnError() throws IOException {
        try (BroadcastManager first = startPublisher()) {
            first.feed("bytes").publish(randomBytes(MIB));
        }
        corruptValues(getPublisherState());
        try (BroadcastManager second = startPublisher()) {
            Feed<byte[]> feed = second.feed("bytes");
            assertThat(feed.status().version()).isZero();
            assertThat(feed.status().lastError().orElseThrow()).contains("is corrupt");
            assertIsRandom(openReader(feed).await(feed.publish(randomBytes(MIB))), MIB);
        }

        Files.writeString(
                listFiles(getPublisherState()).stream()
                        .filter(file -> file.endsWith("identity"))
                        .findFirst()
                        .orElseThrow(),
                "garbage");
        assertThatThrownBy(() -> startPublisher().feed("bytes"))
                .hasMessageContainingAll("identity is corrupt", "delete it");
    }

    @Test
    void switchingPlaintextOffEncryptsTheStoredHistory() throws IOException {
        try (BroadcastManager first = startPublisher(SECRET_SETTING)) {
            first.feed("rules").publish("confidential 1");
            first.feed("rules").publish("confidential 2");
        }
        assertThat(readAllFiles(getPublisherState())).contains("confidential");

        Feed<String> feed =
                startPublisher(SECRET_SETTING, "store.plaintext=false").feed("rules");
        assertThat(readAllFiles(getPublisherState())).doesNotContain("confidential");
        assertThat(openReader(feed).await(feed.rollback())).isEqualTo("confidential 1");
    }
}

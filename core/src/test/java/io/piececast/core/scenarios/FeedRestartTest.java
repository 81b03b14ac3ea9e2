package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.FetchException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Publishers and readers that are killed, paused or restarted. */
class FeedRestartTest extends FeedScenario {
    private static Feed<String> getRulesFeed() {
        return BroadcastManager.getDefault().feed("rules");
    }

    @Test
    void oldHandlesReconnectToARestartedPublisher() throws Exception {
        String port = "feed.port=" + findFreePort();
        RemoteJvm first = launchJvm(SECRET_SETTING, port);
        String token = first.call(() -> getRulesFeed().token());
        first.call(() -> getRulesFeed().publish("a"));
        long before = first.call(() -> getRulesFeed().publish("b"));
        FeedReader<String> reader = openIsolatedManager().follow(token);
        assertThat(reader.await(before)).isEqualTo("b");

        first.kill();
        waitUntil(() -> assertThat(getLastError(reader)).contains("unreachable"));
        assertThat(reader.status().connected()).isFalse();
        assertThat(reader.value()).isEqualTo("b");
        FeedReader<String> startedDuringOutage = openIsolatedManager().follow(token);
        Future<String> waiting = runAsync(startedDuringOutage::value);

        RemoteJvm second = launchJvm(SECRET_SETTING, port);
        assertThat(second.call(() -> getRulesFeed().token())).isEqualTo(token);
        long after = second.call(() -> getRulesFeed().publish("c"));
        assertThat(after).isGreaterThan(before);
        assertThat(reader.await(after)).isEqualTo("c");
        assertThat(waiting.get()).isEqualTo("c");
        assertThat(getLastError(reader)).isEmpty();
    }

    @Test
    void aPausedPublisherLeavesTheLastVersionAndAPausedReaderBlocksNoOther() throws Exception {
        RemoteJvm publisher = launchJvm("feed.history=0");
        String token = publisher.call(() -> getRulesFeed().token());
        publisher.call(() -> getRulesFeed().publish("a"));
        FeedReader<String> reader =
                openIsolatedManager("fetch.stall.timeout=1s").follow(token);
        assertThat(reader.await(1, Duration.ofSeconds(20))).isEqualTo("a");

        publisher.sendSignal("STOP");
        waitUntil(() -> assertThat(getLastError(reader)).contains("silent for"));
        assertThat(reader.value()).isEqualTo("a");
        assertThatThrownBy(() -> reader.await(2))
                .isInstanceOf(FetchException.class)
                .hasMessageContaining("1 is in use");
        publisher.sendSignal("CONT");
        publisher.call(() -> getRulesFeed().publish("b"));
        assertThat(reader.await(2, Duration.ofSeconds(20))).isEqualTo("b");

        RemoteJvm pausedReader = launchJvm();
        assertThat(pausedReader.call(reader::value)).isEqualTo("b");
        pausedReader.sendSignal("STOP");
        long last = publisher.call(() -> {
            IntStream.range(0, 49).forEach(i -> getRulesFeed().publish("missed " + i));
            return getRulesFeed().publish("z");
        });
        assertThat(reader.await(last, Duration.ofSeconds(20))).isEqualTo("z");
        // The latest, and at most one that the paused reader was offered.
        waitUntil(() -> assertThat(publisher.call(
                        () -> BroadcastManager.getDefault().broadcasts().size()))
                .isLessThanOrEqualTo(2));
        pausedReader.sendSignal("CONT");
        assertThat(pausedReader.call(() -> reader.await(last, Duration.ofSeconds(20))))
                .isEqualTo("z");
    }

    @Test
    void aFetchFromAKilledPublisherIsCancelledAfterItsRestart() throws Exception {
        String port = "feed.port=" + findFreePort();
        RemoteJvm first = launchJvm(SECRET_SETTING, port);
        String token = first.call(() -> {
            Feed<byte[]> feed = BroadcastManager.getDefault().feed("bytes");
            feed.publish(randomBytes(32 * MIB));
            return feed.token();
        });
        PausePoint pausePoint = new PausePoint();
        FeedReader<byte[]> reader = open(
                        InterceptingTransport.pausingAfter(2, pausePoint),
                        "host.sharing=false",
                        "fetch.stall.timeout=10m")
                .follow(token);
        closeAfterTest(pausePoint);
        assertThat(reader.status().version()).isZero();
        pausePoint.awaitPaused();
        first.kill();
        pausePoint.release();
        long next = openIsolatedManager(SECRET_SETTING, port).feed("bytes").publish(randomBytes(KIB));
        assertIsRandom(reader.await(next), KIB);
    }

    @Test
    void eitherPortKeyOrBothGiveTheSameDurableToken() {
        int port = findFreePort();
        BroadcastManager first = openIsolatedManager(SECRET_SETTING, "bind.port=" + port);
        Feed<String> firstFeed = first.feed("rules");
        FeedReader<String> reader = openReader(firstFeed);
        assertThat(reader.await(firstFeed.publish("first"))).isEqualTo("first");
        first.close();

        for (int bindPort : List.of(port, 0)) {
            try (BroadcastManager restarted =
                    openIsolatedManager(SECRET_SETTING, "feed.port=" + port, "bind.port=" + bindPort)) {
                Feed<String> feed = restarted.feed("rules");
                assertThat(feed.token()).isEqualTo(firstFeed.token());
                String value = "bind.port=" + bindPort;
                assertThat(reader.await(feed.publish(value))).isEqualTo(value);
            }
        }
    }

    @Test
    void aPublisherWithAnotherSecretIsRejected() {
        String port = "feed.port=" + findFreePort();
        BroadcastManager first = openIsolatedManager(SECRET_SETTING, port);
        Feed<String> feed = first.feed("rules");
        FeedReader<String> reader = openReader(feed);
        reader.await(feed.publish("ours"));
        first.close();
        openIsolatedManager(SECRET_SETTING + "x", port).feed("rules").publish("theirs");
        waitUntil(() -> assertThat(getLastError(reader)).contains("name or secret differs"));
        assertThat(reader.value()).isEqualTo("ours");
    }

    @Test
    void aTokenWithoutAConfiguredSecretFailsAtOnceWhenItsPublisherHasEnded() {
        BroadcastManager origin = openIsolatedManager();
        FeedReader<String> reader = openReader(origin.<String>feed("rules"), "fetch.stall.timeout=10m");
        origin.close();
        assertThatThrownBy(reader::value).isInstanceOf(FetchException.class).hasMessageContaining("feed.secret");
    }
}

package io.piececast.core.scenarios;

import static io.piececast.testkit.ThreadDumps.listLibraryThreads;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FeedLeakTest extends FeedScenario {
    @Test
    void memoryUseIsConstantOverAThousandVersions() {
        BroadcastManager origin = openIsolatedManager();
        BroadcastManager receiver = openIsolatedManager();
        Feed<byte[]> feed = origin.feed("bytes");
        FeedReader<byte[]> reader = receiver.follow(feed.token());
        byte[] value = randomBytes(64 * KIB);
        IntConsumer publishVersions =
                count -> IntStream.range(0, count).forEach(i -> reader.await(feed.publish(value)));
        publishVersions.accept(100);
        long initialHeapBytes = getUsedHeapBytes();
        long initialStoredBytes = getStoredBytes(origin) + getStoredBytes(receiver);
        ResourceUsage before = ResourceUsage.measure();

        publishVersions.accept(1000);
        gcUntil(() -> {
            assertThat(origin.broadcasts()).hasSize(3);
            assertThat(receiver.broadcasts()).hasSize(1);
            assertThat(getUsedHeapBytes() - initialHeapBytes).isLessThan(2 * MIB);
            assertThat(getStoredBytes(origin) + getStoredBytes(receiver) - initialStoredBytes)
                    .isLessThan(2 * MIB);
            ResourceUsage after = ResourceUsage.measure();
            assertThat(after.directMemoryBytes() - before.directMemoryBytes()).isLessThan(8 * MIB);
            assertThat(after.descriptorCount() - before.descriptorCount()).isLessThan(10);
            assertThat(after.threadCount() - before.threadCount()).isLessThan(10);
        });
    }

    @Test
    void eachJobReadsItsOwnClassesAndLeaksNoClassLoader() throws Exception {
        Feed<Object> feed = openIsolatedManager().feed("job");
        feed.publish(new JobClassLoader.UserJob());
        BroadcastManager receiver = openIsolatedManager();
        for (int job = 0; job < 2; job++) {
            awaitCollection(runJob(receiver, feed));
        }
    }

    private static Reference<ClassLoader> runJob(BroadcastManager receiver, Feed<Object> feed) throws Exception {
        JobClassLoader loader = new JobClassLoader();
        return JobClassLoader.callWithContextLoader(loader, () -> {
            try (FeedReader<Object> reader = receiver.follow(feed.token())) {
                assertThat(reader.value().getClass().getClassLoader()).isSameAs(loader);
                assertThat(reader.await(feed.rollback(feed.status().version()))
                                .getClass()
                                .getClassLoader())
                        .isSameAs(loader);
            }
            return new WeakReference<>(loader);
        });
    }

    @Test
    void anUnreachableHandleUnsubscribesAndCloseEndsEveryThread() {
        Set<String> before = listLibraryThreads();
        BroadcastManager origin = openIsolatedManager();
        BroadcastManager receiver = openIsolatedManager("orphan.timeout=200ms", "fetch.stall.timeout=2s");
        Feed<byte[]> feed = origin.feed("bytes");
        feed.refreshEvery(Duration.ofHours(1), () -> randomBytes(KIB));
        assertIsRandom(receiver.<byte[]>follow(feed.token()).await(1, Duration.ofSeconds(20)), KIB);
        gcUntil(() -> assertThat(feed.followers()).isEmpty());

        FeedReader<byte[]> reader = receiver.follow(feed.token());
        assertIsRandom(reader.await(1, Duration.ofSeconds(20)), KIB);
        assertThat(listLibraryThreads()).anyMatch(thread -> thread.contains("piececast-feed-timer-"));
        origin.close();
        receiver.close();
        waitUntil(() -> assertThat(listLibraryThreads()).isSubsetOf(before));
    }
}

package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Broadcast;
import io.piececast.BroadcastException;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.Feed;
import io.piececast.FeedReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** Blocking calls whose caller holds a lock that the value's deserialization needs. Each nested class serves one test. */
class CallerLocksTest extends FeedScenario {
    private static volatile Callable<?> initializer;

    private static Object runInitializer() {
        try {
            return initializer.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    /** Runs {@code body} as the static initializer that {@code trigger} starts, on a thread that may hang. */
    private static Object initialize(Callable<Object> trigger, Callable<?> body) throws Exception {
        initializer = body;
        FutureTask<Object> task = new FutureTask<>(trigger);
        Thread.ofPlatform().daemon().start(task);
        return task.get(20, TimeUnit.SECONDS);
    }

    private record OwnValue(int limit) implements Serializable {
        static final Object RESULT = runInitializer();
    }

    @Test
    void aStaticInitializerReadsAValueOfItsOwnClass() throws Exception {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();

        Object value = initialize(
                () -> OwnValue.RESULT,
                () -> resolveAt(receiver, origin.broadcast(new OwnValue(7))).value());

        assertThat(value).isEqualTo(new OwnValue(7));
        assertThat(getCounter(receiver, Counter.DECODES)).isOne();
    }

    private record AsyncValue(int limit) implements Serializable {
        static final Object RESULT = runInitializer();
    }

    @Test
    void aStaticInitializerJoinsAStageOfValueAsync() throws Exception {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();

        Object value = initialize(
                () -> AsyncValue.RESULT,
                () -> resolveAt(receiver, origin.broadcast(new AsyncValue(7)))
                        .valueAsync()
                        .thenApply(List::of)
                        .join());

        assertThat(value).isEqualTo(List.of(new AsyncValue(7)));
    }

    private static final class TriggeredByDecode {
        static final Object RESULT = runInitializer();
    }

    @Test
    void aStaticInitializerThatTheDecodeTriggersReadsTheSameBroadcast() throws Exception {
        CompletableFuture<Object> seenByInitializer = new CompletableFuture<>();
        Broadcast<CallbackValue> handle = open().broadcast(new CallbackValue(
                () -> {
                    Object result = TriggeredByDecode.RESULT;
                    if (result != null) {
                        seenByInitializer.complete(result);
                    }
                },
                0));

        assertThat(initialize(handle::value, handle::value)).isSameAs(seenByInitializer.get(20, TimeUnit.SECONDS));
    }

    private static final class Interrupted {
        static final Object RESULT = runInitializer();
    }

    @Test
    void anInterruptedStaticInitializerLeavesTheLoadToOtherReaders() throws Exception {
        CompletableFuture<Broadcast<CallbackValue>> handle = new CompletableFuture<>();
        CompletableFuture<Future<CallbackValue>> otherRead = new CompletableFuture<>();
        Runnable interruptFirstDecode = () -> {
            if (!otherRead.isDone()) {
                otherRead.complete(handle.join().valueAsync());
                Thread.currentThread().interrupt();
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new IllegalStateException("interrupted");
            }
        };
        handle.complete(resolveAt(open(), open().broadcast(new CallbackValue(interruptFirstDecode, MIB))));

        Object wasInterrupted = initialize(() -> Interrupted.RESULT, () -> {
            assertThatThrownBy(handle.join()::value).hasCauseInstanceOf(InterruptedException.class);
            return Thread.interrupted();
        });

        assertThat(wasInterrupted).isEqualTo(true);
        assertIsRandom(otherRead.get().get().payload, MIB);
    }

    @Test
    void aCallerMayHoldALockThatReadObjectNeeds() {
        ReentrantLock lock = new ReentrantLock();
        Runnable acquireLock = () -> {
            lock.lock();
            try {
                assertThat(lock.isHeldByCurrentThread()).isTrue();
            } finally {
                lock.unlock();
            }
        };
        Broadcast<CallbackValue> handle = open().broadcast(new CallbackValue(acquireLock, KIB));

        lock.lock();
        try {
            assertIsRandom(handle.value().payload, KIB);
        } finally {
            lock.unlock();
        }
    }

    private record FeedValue(int limit) implements Serializable {
        static final Object RESULT = runInitializer();

        static FeedValue load() {
            return new FeedValue(1);
        }
    }

    @Test
    void aStaticInitializerRefreshesReadsAndSetsUpAFeedOfItsOwnClass() throws Exception {
        Feed<FeedValue> feed = openIsolatedManager().feed("rules");
        AtomicInteger setUpCount = new AtomicInteger();
        FeedReader<Integer> reader = openReader(feed).withSetUp("limit", value -> {
            setUpCount.incrementAndGet();
            return value.limit() + FeedValue.load().limit();
        });

        Object limits = initialize(() -> FeedValue.RESULT, () -> {
            feed.refreshEvery(Duration.ofHours(1), FeedValue::load);
            return List.of(reader.value(), reader.await(feed.publish(new FeedValue(2))));
        });

        assertThat(limits).isEqualTo(List.of(2, 3));
        assertThat(reader.await(feed.publish(new FeedValue(3)))).isEqualTo(4);
        assertThat(setUpCount).hasValueBetween(3, 4);
    }

    @Test
    void aCallerMayHoldAMonitorThatTheSetUpFunctionNeeds() {
        Feed<String> feed = openIsolatedManager().feed("text");
        Object monitor = new Object();
        FeedReader<Integer> reader = openReader(feed).withSetUp("length", text -> {
            synchronized (monitor) {
                return text.length();
            }
        });

        synchronized (monitor) {
            assertThat(reader.await(feed.publish("a"))).isOne();
            assertThat(reader.await(feed.publish("bb"))).isEqualTo(2);
        }
        assertThat(reader.await(feed.publish("ccc"))).isEqualTo(3);
    }

    private static final class InterruptedSetUp {
        static final Object RESULT = runInitializer();
    }

    @Test
    void anInterruptedSetUpOnTheCallerIsRepeatedForOtherReaders() throws Exception {
        Feed<String> feed = openIsolatedManager().feed("text");
        FeedReader<String> plain = openReader(feed);
        plain.await(feed.publish("a"));
        FeedReader<Integer> reader = plain.withSetUp("length", text -> {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            return text.length();
        });

        assertThatThrownBy(() -> initialize(() -> InterruptedSetUp.RESULT, () -> {
                    Thread.currentThread().interrupt();
                    return reader.value();
                }))
                .isInstanceOf(ExecutionException.class)
                .hasRootCauseInstanceOf(InterruptedException.class)
                .satisfies(failure -> assertThat(failure.getCause().getCause()).isInstanceOf(BroadcastException.class));
        assertThat(reader.value()).isOne();
    }
}

package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedPin;
import io.piececast.FeedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Set-up functions and pins. */
class FeedSetUpTest extends FeedScenario {
    private final List<SetUpModel> createdModels = new CopyOnWriteArrayList<>();

    private static final class SetUpModel implements AutoCloseable {
        final String source;
        final AtomicInteger closeCount = new AtomicInteger();

        SetUpModel(String source) {
            this.source = source;
        }

        @Override
        public void close() {
            closeCount.incrementAndGet();
        }
    }

    private SetUpModel loadModel(String source) throws IOException {
        if (source.equals("corrupt")) {
            throw new IOException("not a model");
        }
        SetUpModel model = new SetUpModel(source);
        createdModels.add(model);
        return model;
    }

    private FeedReader<SetUpModel> openModelReader(BroadcastManager manager, Feed<String> feed) {
        return manager.<String>follow(feed.token()).withSetUp("model", this::loadModel);
    }

    @Test
    void setUpRunsOnceForAllHandlesAndItsResultIsClosedAfterTheLastPin() {
        Feed<String> feed = openIsolatedManager().feed("model");
        BroadcastManager receiver = openIsolatedManager();
        feed.publish("one");
        FeedPin<SetUpModel> first = openModelReader(receiver, feed).pin();
        FeedPin<SetUpModel> second = openModelReader(receiver, feed).pin();
        SetUpModel one = first.value();
        assertThat(second.value()).isSameAs(one);

        FeedReader<SetUpModel> reader = openModelReader(receiver, feed);
        reader.pin(feed.publish("two")).close();
        FeedPin<SetUpModel> third = reader.pin(feed.publish("three"), Duration.ofSeconds(20));
        waitUntil(() -> assertThat(createdModels.get(1).closeCount).hasValue(1));
        first.close();
        first.close();
        assertThatThrownBy(first::value).hasMessageContaining("closed");
        assertThat(second.version()).isEqualTo(1);
        assertThat(one.closeCount).hasValue(0);
        second.close();
        assertThat(one.closeCount).hasValue(1);

        receiver.close();
        assertThat(third.value().closeCount).hasValue(0);
        third.close();
        assertThat(createdModels)
                .extracting(model -> model.source + model.closeCount)
                .containsExactly("one1", "two1", "three1");
    }

    @Test
    void aResultThatWasReadWithoutAPinLingers() {
        Feed<String> feed = openIsolatedManager().feed("model");
        BroadcastManager longLingerManager = openIsolatedManager("feed.linger=1h");
        FeedReader<SetUpModel> longLinger = openModelReader(longLingerManager, feed);
        FeedReader<SetUpModel> shortLinger = openModelReader(openIsolatedManager("feed.linger=50ms"), feed);
        feed.publish("one");
        SetUpModel longLingerModel = longLinger.value();
        SetUpModel shortLingerModel = shortLinger.value();
        shortLinger.await(feed.publish("two"));
        longLinger.await(2);
        waitUntil(() -> assertThat(shortLingerModel.closeCount).hasValue(1));
        assertThat(shortLinger.value().source).isEqualTo("two");
        assertThat(longLingerModel.closeCount).hasValue(0);
        longLingerManager.close();
        assertThat(longLingerModel.closeCount).hasValue(1);
    }

    @Test
    void handlesWithOneNameShareAResultOnlyIfTheirFunctionsAreTheSame() throws Exception {
        Feed<String> feed = openIsolatedManager().feed("text");
        feed.publish("Text");
        FeedReader<String> reader = feed.reader();
        FeedReader<String> upper = reader.withSetUp("name", String::toUpperCase);
        FeedReader<String> lower = reader.withSetUp("name", String::toLowerCase);
        Function<String, FeedReader<String>> appending = suffix -> reader.withSetUp("name", text -> text + suffix);
        FeedReader<String> first = appending.apply("1");

        assertThat(List.of(upper, lower, first, appending.apply("2")))
                .doesNotHaveDuplicates()
                .extracting(FeedReader::value)
                .containsExactly("TEXT", "text", "Text1", "Text2");
        assertThat(reader.withSetUp("name", String::toUpperCase).value()).isSameAs(upper.value());
        assertThat(((FeedReader<?>) deserialize(serialize(first))).value()).isSameAs(first.value());
    }

    @Test
    void theSwapWaitsForSetUpAndAFailureKeepsTheLastResult() throws Exception {
        Feed<String> feed = openIsolatedManager().feed("model");
        FeedReader<String> raw = openReader(feed);
        PausePoint pausePoint = closeAfterTest(new PausePoint());
        FeedReader<SetUpModel> reader = raw.withSetUp("model", source -> {
            if (source.equals("slow")) {
                pausePoint.pause();
            }
            return loadModel(source);
        });
        reader.await(feed.publish("one"));
        feed.publish("slow");
        pausePoint.awaitPaused();
        assertThat(reader.value().source).isEqualTo("one");
        pausePoint.release();
        assertThat(reader.await(2).source).isEqualTo("slow");

        assertThatThrownBy(() -> reader.await(feed.publish("corrupt")))
                .hasMessageContainingAll("'model'", "not a model");
        assertThat(reader.value().source).isEqualTo("slow");
        assertThat(raw.await(3)).isEqualTo("corrupt");
        assertThat(getLastError(raw)).isEmpty();
        waitUntil(() -> assertThat(feed.followers())
                .singleElement()
                .matches(follower ->
                        follower.version() == 2 && follower.lastError().isPresent()));
        assertThat(reader.await(feed.publish("fixed")).source).isEqualTo("fixed");
        assertThat(getLastError(reader)).isEmpty();
        assertThatThrownBy(() -> serialize(reader)).hasMessageContaining("'model' captures");
    }

    @Test
    void noPinEverSeesAClosedResult() throws Exception {
        Feed<String> feed = openIsolatedManager().feed("model");
        BroadcastManager receiver = openIsolatedManager();
        FeedReader<SetUpModel> reader = openModelReader(receiver, feed);
        Callable<Boolean> pinRepeatedly = () -> {
            while (true) {
                try (FeedPin<SetUpModel> pin = reader.pin()) {
                    LockSupport.parkNanos(1000);
                    assertThat(pin.value().closeCount).hasValue(0);
                    if (pin.version() == 100) {
                        return true;
                    }
                }
            }
        };
        List<Future<Boolean>> users = List.of(runAsync(pinRepeatedly), runAsync(pinRepeatedly));
        for (int i = 0; i < 100; i++) {
            reader.pin(feed.publish("model " + i)).close();
        }
        for (Future<Boolean> user : users) {
            user.get();
        }
        receiver.close();
        assertThat(createdModels).hasSize(100).allMatch(model -> model.closeCount.get() == 1);
    }
}

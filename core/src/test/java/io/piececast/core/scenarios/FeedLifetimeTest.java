package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.Feed;
import io.piececast.FeedPin;
import io.piececast.FeedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How long what {@code value()} returned stays usable after its version is replaced. */
class FeedLifetimeTest extends FeedScenario {
    /** The stall timeout sets the interval between sweeps to 200 ms. */
    private static final String[] NO_LINGER = {"feed.linger=0s", "fetch.stall.timeout=1s"};

    /** Replaces the short stall timeout as the limit of each wait for a version. */
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private static final int MAX_HELD_VERSIONS = 16;

    @TempDir
    Path sourceDirectory;

    private static final class TrackedModel implements AutoCloseable {
        volatile boolean closed;

        @Override
        public void close() {
            closed = true;
        }
    }

    private long publishText(Feed<Path> feed, String text) throws IOException {
        Files.writeString(sourceDirectory.resolve("text"), text);
        return feed.publish(sourceDirectory);
    }

    @Test
    void filesStayWhileTheirPathOrTheSetUpResultIsReachable() throws IOException {
        Feed<Path> feed = openIsolatedManager().feed("files");
        FeedReader<Path> reader = openReader(feed, NO_LINGER);
        FeedReader<Path> textFiles = reader.withSetUp("text", root -> root.resolve("text"));
        Path first = reader.await(publishText(feed, "first"), TIMEOUT);
        Path secondText = textFiles.await(publishText(feed, "second"), TIMEOUT);
        String third = reader.await(publishText(feed, "third"), TIMEOUT).toString();
        textFiles.await(publishText(feed, "fourth"), TIMEOUT);

        gcUntil(() -> assertThat(Path.of(third)).doesNotExist());
        assertThat(first.resolve("text")).hasContent("first");
        assertThat(secondText).hasContent("second");
        List<String> names = List.of(first.toString(), secondText.toString());
        first = null;
        secondText = null;
        gcUntil(() -> assertThat(names).noneMatch(name -> Files.exists(Path.of(name))));
    }

    @Test
    void unreachableVersionsAreBoundedWithoutOtherGarbageCollections() throws IOException {
        Feed<Path> feed = openIsolatedManager().feed("files");
        FeedReader<Path> reader = openReader(feed, NO_LINGER);
        List<String> names = new ArrayList<>();
        for (int index = 0; index < 12; index++) {
            names.add(
                    reader.await(publishText(feed, "version " + index), TIMEOUT).toString());
        }

        waitUntil(() -> assertThat(names)
                .filteredOn(name -> Files.exists(Path.of(name)))
                .hasSizeBetween(1, 8));
    }

    @Test
    void aCloseableResultStaysOpenUntilItsThreadReadsANewerOneOrEnds() {
        Feed<String> feed = openIsolatedManager().feed("model");
        FeedReader<TrackedModel> reader = openReader(feed, NO_LINGER).withSetUp("model", _ -> new TrackedModel());
        PausePoint user = closeAfterTest(new PausePoint());
        TrackedModel first = readOnNewThread(reader, feed.publish("first"), user);
        TrackedModel second = reader.await(feed.publish("second"), TIMEOUT);
        TrackedModel third = reader.await(feed.publish("third"), TIMEOUT);

        waitUntil(() -> assertThat(second.closed).isTrue());
        assertThat(first.closed).isFalse();
        user.release();
        waitUntil(() -> assertThat(first.closed).isTrue());
        assertThat(third.closed).isFalse();
        reader.close();
        waitUntil(() -> assertThat(third.closed).isTrue());
    }

    @Test
    void idlePoolThreadsKeepABoundedNumberOfResults() throws Exception {
        Feed<String> feed = openIsolatedManager().feed("model");
        FeedReader<TrackedModel> reader = openReader(feed, NO_LINGER).withSetUp("model", _ -> new TrackedModel());
        ExecutorService pool = closeAfterTest(Executors.newFixedThreadPool(2 * MAX_HELD_VERSIONS));
        List<TrackedModel> models = new ArrayList<>();
        for (int index = 0; index < MAX_HELD_VERSIONS + 4; index++) {
            models.add(pool.submit(() -> reader.await(feed.publish("model"), TIMEOUT))
                    .get());
        }

        waitUntil(() ->
                assertThat(models).filteredOn(model -> !model.closed).hasSizeLessThanOrEqualTo(MAX_HELD_VERSIONS));
    }

    @Test
    void tooManyResultsInUseFailTheNextReadButNoPin() {
        Feed<String> feed = openIsolatedManager().feed("model");
        FeedReader<TrackedModel> reader = openReader(feed, NO_LINGER).withSetUp("model", _ -> new TrackedModel());
        PausePoint users = closeAfterTest(new PausePoint());
        List<TrackedModel> models = new ArrayList<>();
        for (int index = 0; index < MAX_HELD_VERSIONS; index++) {
            models.add(readOnNewThread(reader, feed.publish("model"), users));
        }

        assertThatThrownBy(() -> reader.await(feed.publish("one more"), TIMEOUT))
                .hasMessageContaining("Use pin()");
        try (FeedPin<TrackedModel> pin = reader.pin()) {
            assertThat(pin.version()).isEqualTo(MAX_HELD_VERSIONS + 1);
        }
        assertThat(models).noneMatch(model -> model.closed);
    }

    @Test
    void aReaderLogsOnceThatItsPublisherIsUnreachable() {
        Feed<String> feed = openIsolatedManager().feed("text");
        FeedReader<String> reader = openReader(feed);
        reader.await(feed.publish("last"));
        LogCapture logs = closeAfterTest(new LogCapture());

        feed.close();

        assertThatThrownBy(() -> reader.await(2)).hasMessageContaining("unreachable");
        waitUntil(() -> assertThat(logs.warnings).singleElement().asString().contains("publisher is unreachable"));
    }

    /** The thread stays alive until {@code pausePoint} is released. */
    private static TrackedModel readOnNewThread(FeedReader<TrackedModel> reader, long version, PausePoint pausePoint) {
        CompletableFuture<TrackedModel> model = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> {
            model.complete(reader.await(version, TIMEOUT));
            pausePoint.pause();
        });
        return model.join();
    }
}

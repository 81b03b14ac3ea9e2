package io.piececast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedReader;
import io.piececast.files.SourceTree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(60)
class PathPollerTest {
    @Test
    void openFileAndEmptyTreeDeferPublishing(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("rules"), "first");
        ExecutorService executor = Executors.newSingleThreadExecutor();
        Process writer = new ProcessBuilder("sh", "-c", "read _; exec >rules; printf half; read _; printf ' and rest'")
                .directory(directory.toFile())
                .start();
        try (BroadcastManager manager = BroadcastManager.open()) {
            Feed<SourceTree> feed = manager.feed("rules");
            PathPoller poller =
                    new PathPoller(new SourceTree(directory, manager.config()), feed, new ConsoleOutput(), false);
            var _ = executor.submit(() -> {
                poller.run(Duration.ZERO);
                return null;
            });
            FeedReader<Path> reader = manager.follow(feed.token());
            assertThat(reader.value().resolve("rules")).hasContent("first");

            writer.outputWriter(UTF_8).append('\n').flush();
            awaitError(reader, "rules is open for writing in process " + writer.pid());
            assertThat(feed.status().version()).isEqualTo(1);
            writer.getOutputStream().close();
            assertThat(reader.await(2).resolve("rules")).hasContent("half and rest");

            Files.delete(file);
            awaitError(reader, "is empty");
            assertThat(feed.status().version()).isEqualTo(2);
            Files.writeString(file, "third");
            assertThat(reader.await(3).resolve("rules")).hasContent("third");
        } finally {
            executor.shutdownNow();
            writer.destroyForcibly();
        }
    }

    private static void awaitError(FeedReader<Path> reader, String expected) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(
                        () -> assertThat(reader.status().lastError().orElse("")).contains(expected));
    }
}

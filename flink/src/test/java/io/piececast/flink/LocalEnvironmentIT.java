package io.piececast.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.table.BroadcastTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that run inside the publisher's JVM, as from an IDE. */
class LocalEnvironmentIT {
    private static final SideInput<Object> STATIC = SideInput.named("shared");

    private final BroadcastManager manager = BroadcastManager.open();

    @AfterEach
    void close() {
        manager.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMING", "BATCH"})
    void aRecordCanWaitForTheVersionOfATableThatItNames(String mode) throws Exception {
        Feed<Map<String, Long>> feed = manager.feed("prices");
        feed.publish(BroadcastTable.copyOf(Map.of("tea", 1L)));
        AtomicLong published = new AtomicLong(1);
        // The second version comes only when the job has taken the first.
        feed.refreshEvery(
                Duration.ofMillis(20),
                () -> PriceLookup.NEXT_VERSION_REQUESTED.getAndSet(false)
                        ? BroadcastTable.copyOf(Map.of("tea", published.incrementAndGet()))
                        : null);

        List<Long> prices = createLocalEnvironment(Map.of("execution.runtime-mode", mode), 1)
                .fromData(1L, 2L, 1L)
                .map(new PriceLookup(SideInput.of("prices", feed.token())))
                .executeAndCollect(3);
        assertThat(prices).containsExactly(1L, 2L, 2L);
    }

    @Test
    void aNewTaskManagerStartsFromTheStateDirectoryWhileThePublisherIsDown(@TempDir Path state) throws Exception {
        Feed<Map<String, Long>> feed = manager.feed("prices");
        feed.publish(BroadcastTable.copyOf(Map.of("tea", 7L)));
        try (BroadcastManager earlier = BroadcastManager.builder()
                .set("piececast.state.dir", state.toString())
                .open()) {
            earlier.follow(feed.token()).await(1);
        }
        manager.close();

        List<Long> prices = createLocalEnvironment(Map.of("piececast.state.dir", state.toString()), 1)
                .fromData(1L)
                .map(new PriceLookup(SideInput.of("prices", feed.token())))
                .executeAndCollect(1);
        assertThat(prices).containsExactly(7L);
    }

    @Test
    void staticSideInputIsRejected() {
        Feed<String> feed = manager.feed("shared");
        feed.publish("x");
        var job = createLocalEnvironment(Map.of("piececast.flink.token.shared", feed.token()), 2)
                .fromSequence(1, 2)
                .map(new StaticSideInputFunction());
        assertThatThrownBy(() -> job.executeAndCollect(2)).rootCause().hasMessageContaining("not static");
    }

    private static StreamExecutionEnvironment createLocalEnvironment(Map<String, String> settings, int parallelism) {
        Configuration configuration = Configuration.fromMap(settings);
        Stream.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host")
                .forEach(key -> configuration.setString(key, "127.0.0.1"));
        return StreamExecutionEnvironment.createLocalEnvironment(parallelism, configuration);
    }

    private static final class PriceLookup extends RichMapFunction<Long, Long> {
        static final AtomicBoolean NEXT_VERSION_REQUESTED = new AtomicBoolean();
        private static final long serialVersionUID = 1;

        private final SideInput<Map<String, Long>> prices;

        PriceLookup(SideInput<Map<String, Long>> prices) {
            this.prices = prices;
        }

        @Override
        public void open(OpenContext context) {
            prices.open(getRuntimeContext());
        }

        @Override
        public Long map(Long version) {
            if (version > prices.version()) {
                NEXT_VERSION_REQUESTED.set(true);
            }
            return prices.await(version, Duration.ofMinutes(1)).get("tea");
        }
    }

    private static final class StaticSideInputFunction extends RichMapFunction<Long, Long> {
        private static final long serialVersionUID = 1;

        @Override
        public void open(OpenContext context) {
            STATIC.open(getRuntimeContext());
        }

        @Override
        public Long map(Long number) {
            return number;
        }
    }
}

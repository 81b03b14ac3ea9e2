package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedChange;
import io.piececast.FeedReader;
import io.piececast.StoreFullException;
import io.piececast.spi.FeedFormat;
import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Revision;
import io.piececast.spi.RevisionContext;
import io.piececast.spi.ValueFormat;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The feed's side of the {@link FeedFormat} contract, tested with a format for append-only text. */
class FeedFormatTest extends FeedScenario {
    private record Suffix(String text) implements FeedChange<String>, Serializable {}

    private static final class TextFormat implements FormatProvider, FeedFormat {
        final Set<Revision> liveRevisions = ConcurrentHashMap.newKeySet();
        final AtomicInteger adoptCount = new AtomicInteger();
        final AtomicInteger useAfterReleaseCount = new AtomicInteger();
        volatile boolean failsToAdopt;
        volatile boolean failsToPatch;

        @Override
        public String name() {
            return "texts";
        }

        @Override
        public ValueFormat create(PluginContext context) {
            return this;
        }

        @Override
        public boolean accepts(Object value) {
            return value instanceof String;
        }

        @Override
        public void write(Object value, OutputStream out, FormatContext context) throws IOException {
            new DataOutputStream(out).writeUTF((String) value);
        }

        @Override
        public Object read(InputStream in, FormatContext context) throws IOException {
            return new DataInputStream(in).readUTF();
        }

        @Override
        public Revision adopt(Object value, RevisionContext context) {
            if (failsToAdopt) {
                throw new StoreFullException("No space for a copy.");
            }
            adoptCount.incrementAndGet();
            return new TextRevision((String) value);
        }

        private final class TextRevision implements Revision {
            private final String text;

            TextRevision(String text) {
                this.text = text;
                liveRevisions.add(this);
            }

            @Override
            public String value() {
                useAfterReleaseCount.addAndGet(liveRevisions.contains(this) ? 0 : 1);
                return text;
            }

            @Override
            public Optional<Object> diff(Object next) {
                return Optional.of((String) next)
                        .filter(longer -> longer.startsWith(value()))
                        .map(longer -> new Suffix(longer.substring(text.length())));
            }

            @Override
            public Revision patch(Object change, RevisionContext context) throws IOException {
                if (failsToPatch) {
                    failsToPatch = false;
                    throw new IOException("a corrupt copy");
                }
                return new TextRevision(value() + ((Suffix) change).text());
            }

            @Override
            public Optional<Revision> compact(RevisionContext context) {
                return value().length() % 3 == 0 ? Optional.of(new TextRevision(text)) : Optional.empty();
            }

            @Override
            public void release(boolean maybeInUse) {
                useAfterReleaseCount.addAndGet(liveRevisions.remove(this) ? 0 : 1);
            }
        }
    }

    private final TextFormat originFormat = new TextFormat();
    private final TextFormat readerFormat = new TextFormat();
    private BroadcastManager origin;
    private BroadcastManager receiver;
    private Feed<String> feed;
    private FeedReader<String> reader;

    @BeforeEach
    void openFeed() {
        origin = open(originFormat, "host.sharing=false");
        receiver = open(readerFormat, "host.sharing=false");
        feed = origin.feed("text");
        reader = receiver.follow(feed.token());
    }

    @Test
    void everyRevisionIsReleasedOnceAndNeverUsedAfterwards() throws Exception {
        reader.await(feed.publish(""));
        Callable<Long> append = () -> LongStream.range(0, 150)
                .map(i -> feed.publishChange(new Suffix("x")))
                .max()
                .orElseThrow();
        Future<Long> other = runAsync(append);
        long last = Math.max(append.call(), other.get());
        assertThat(last).isEqualTo(301);
        assertThat(reader.await(last)).isEqualTo("x".repeat(300));
        assertThat(reader.await(feed.rollback())).isEqualTo("x".repeat(299));
        waitUntil(() -> assertThat(readerFormat.liveRevisions).hasSize(1));
        waitUntil(() -> assertThat(originFormat.liveRevisions).hasSizeLessThanOrEqualTo(3));

        origin.close();
        receiver.close();
        for (TextFormat format : List.of(originFormat, readerFormat)) {
            assertThat(format.liveRevisions).isEmpty();
            assertThat(format.useAfterReleaseCount).hasValue(0);
        }
    }

    @Test
    void aReaderWhosePatchFailsFetchesAWholeValue() {
        reader.await(feed.publish("a"));
        readerFormat.failsToPatch = true;
        feed.publish("ab");
        waitUntil(() -> assertThat(reader.value()).isEqualTo("ab"));
        assertThat(readerFormat.adoptCount).hasValue(2);
        assertThat(reader.await(feed.publish("abc"))).isEqualTo("abc");
        assertThat(readerFormat.adoptCount).hasValue(2);
        assertThat(getLastError(reader)).isEmpty();
    }

    @Test
    void aPublisherWithAFullStoreSendsWholeValues() {
        originFormat.failsToAdopt = true;
        reader.await(feed.publish("a"));
        assertThat(reader.await(feed.publish("ab"))).isEqualTo("ab");
        assertThat(reader.await(feed.rollback())).isEqualTo("a");
        assertThatThrownBy(() -> feed.publishChange(new Suffix("c"))).isInstanceOf(StoreFullException.class);
    }
}

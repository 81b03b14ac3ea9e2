package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Counter;
import io.piececast.Feed;
import io.piececast.FeedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContentDeltaTest extends ScenarioSupport {
    private static final int SIZE = 4 * MIB;

    @Test
    void bytesInFrontOfAnArrayCostOnlyTheChunksAroundThem() {
        Feed<byte[]> feed = open().feed("array");
        BroadcastManager receiver = open();
        FeedReader<byte[]> reader = receiver.follow(feed.token());
        reader.await(feed.publish(randomBytes(SIZE)));
        long bytesBefore = getFetchedBytes(receiver);
        byte[] shifted = ByteBuffer.allocate(7 + SIZE).put(7, randomBytes(SIZE)).array();

        reader.await(feed.publish(shifted));

        assertThat(Arrays.mismatch(reader.value(), shifted)).isEqualTo(-1);
        assertThat(getFetchedBytes(receiver) - bytesBefore).isLessThan(64 * KIB);
        assertThat(getCounter(receiver, Counter.BYTES_REUSED)).isBetween(SIZE - 64L * KIB, (long) SIZE);
    }

    @Test
    void readersRelayADeltaAndANewReaderGetsTheWholeVersion() {
        BroadcastManager origin = open();
        Feed<byte[]> feed = origin.feed("array");
        List<BroadcastManager> receivers = Stream.generate(this::open).limit(5).toList();
        List<FeedReader<byte[]>> readers = receivers.stream()
                .map(receiver -> receiver.<byte[]>follow(feed.token()))
                .toList();
        byte[] value = randomBytes(SIZE);
        feed.publish(value);
        readers.forEach(reader -> reader.await(1));
        System.arraycopy(randomBytes(MIB), 0, value, MIB, MIB);

        feed.publish(value);

        for (FeedReader<byte[]> reader : readers) {
            reader.await(2);
            assertThat(Arrays.mismatch(reader.value(), value)).isEqualTo(-1);
        }
        assertThat(receivers).allMatch(receiver -> getCounter(receiver, Counter.BYTES_REUSED) > SIZE - MIB - 128 * KIB);
        assertThat(Arrays.mismatch(open().<byte[]>follow(feed.token()).value(), value))
                .isEqualTo(-1);
    }

    @Test
    void equalContentWithinAFileTravelsOnce() throws IOException {
        byte[] part = randomBytes(MIB + 123);
        byte[] content = ByteBuffer.allocate(4 * part.length)
                .put(part)
                .put(part)
                .put(part)
                .array();
        Broadcast<Path> handle = open("codec=none").broadcastFile(Files.write(directory.resolve("repeated"), content));
        BroadcastManager receiver = open();

        assertThat(resolveAt(receiver, handle).value()).hasBinaryContent(content);
        assertThat(getFetchedBytes(receiver)).isLessThan(MIB + 256 * KIB);
    }

    @Test
    void versionsShareTheirPiecesAndReplacedOnesDoNotPileUp() {
        BroadcastManager origin = open();
        BroadcastManager receiver = open();
        Feed<byte[]> feed = origin.feed("array");
        FeedReader<byte[]> reader = receiver.follow(feed.token());
        byte[] value = randomBytes(SIZE);
        reader.await(feed.publish(value));
        long firstVersionBytes = getStoredBytes(origin);
        SplittableRandom random = new SplittableRandom(3);
        for (int version = 2; version <= 30; version++) {
            value[random.nextInt(SIZE)]++;
            value[random.nextInt(SIZE)]++;
            reader.await(feed.publish(value));
            assertThat(Arrays.mismatch(reader.value(), value)).isEqualTo(-1);
            if (version == 4) {
                assertThat(getStoredBytes(origin)).isLessThan(firstVersionBytes + SIZE / 2);
            }
        }

        waitUntil(() -> assertThat(getStoredBytes(receiver)).isLessThan(3 * firstVersionBytes));
        assertThat(getStoredBytes(origin)).isLessThan(4 * firstVersionBytes);
        feed.close();
        reader.close();
        waitUntil(() ->
                assertThat(getStoredBytes(origin) + getStoredBytes(receiver)).isZero());
    }

    /** The reader may take the host's claim before or after the plan that found nothing to reuse is handled. */
    @Test
    void aReaderThatTurnsToItsHostAfterPlanningStillFetches() {
        Feed<byte[]> feed = open("block.size=8k").feed("array");
        FeedReader<byte[]> reader = open(SAME_HOST).follow(feed.token());
        for (int size = 40 * KIB; size < 40 * KIB + 150; size++) {
            reader.await(feed.publish(randomBytes(size)), Duration.ofSeconds(20));
            assertIsRandom(reader.value(), size);
        }
    }

    @Test
    void theJvmsOfAHostFetchAVersionWithNothingToReuseOnce() {
        Feed<byte[]> feed = open().feed("array");
        List<BroadcastManager> receivers = List.of(open(SAME_HOST), open(SAME_HOST), open(SAME_HOST));
        List<FeedReader<byte[]>> readers = receivers.stream()
                .map(receiver -> receiver.<byte[]>follow(feed.token()))
                .toList();
        for (int size : List.of(SIZE, SIZE + 1)) {
            long version = feed.publish(randomBytes(size));
            readers.forEach(reader -> reader.await(version));
            readers.forEach(reader -> assertIsRandom(reader.value(), size));
        }

        assertThat(receivers.stream()
                        .mapToLong(ScenarioSupport::getFetchedBytes)
                        .sum())
                .isLessThan(3L * SIZE);
    }
}

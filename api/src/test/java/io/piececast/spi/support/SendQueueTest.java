package io.piececast.spi.support;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.piececast.spi.BlockLease;
import io.piececast.spi.Connection.SendResult;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SendQueueTest {
    private final AtomicInteger wakeCount = new AtomicInteger();
    private final AtomicInteger closedLeaseCount = new AtomicInteger();
    private final SendQueue queue = new SendQueue(wakeCount::incrementAndGet);

    @Test
    void framesCountUntilCompleteAndWritabilityIsReportedOnce() {
        for (int i = 0; i < 3; i++) {
            assertThat(offerFrame(100 << 10)).isEqualTo(SendResult.SENT);
        }
        SendQueue.QueuedFrame first = requireNonNull(queue.poll());
        assertThat(offerFrame(1)).isEqualTo(SendResult.FULL);
        queue.complete(first);
        assertThat(queue.pollWritable()).isFalse();
        queue.complete(requireNonNull(queue.poll()));
        assertThat(queue.pollWritable()).isTrue();
        assertThat(queue.pollWritable()).isFalse();
        assertThat(closedLeaseCount).hasValue(2);
    }

    @Test
    void boundsTheNumberOfTinyFrames() {
        int acceptedCount = 0;
        while (offerFrame(0) == SendResult.SENT) {
            acceptedCount++;
        }
        assertThat(acceptedCount).isBetween(1000, 4096);
    }

    @Test
    void wakesTheWriterForTheFirstFrameAndTheFirstClose() {
        offerFrame(1);
        offerFrame(2);
        assertThat(wakeCount).hasValue(1);
        queue.close();
        queue.close();
        assertThat(wakeCount).hasValue(2);
        assertThat(offerFrame(3)).isEqualTo(SendResult.CLOSED);
        assertThat(requireNonNull(queue.peek()).length()).isEqualTo(2);
    }

    @Test
    void discardClosesEveryLeaseEvenIfOneThrows() {
        queue.offer(ByteBuffer.allocate(1), BlockLease.of(ByteBuffer.allocate(1), () -> {
            throw new IllegalStateException("expected by the test");
        }));
        offerFrame(1);
        queue.discard();
        queue.close();
        assertThat(closedLeaseCount).hasValue(1);
        assertThat(queue.isDrained()).isTrue();
        assertThat(wakeCount).hasValue(1);
    }

    @Test
    void rejectsAnEmptyHead() {
        assertThatIllegalArgumentException().isThrownBy(() -> queue.offer(ByteBuffer.allocate(0), null));
    }

    private SendResult offerFrame(int bodyLength) {
        return queue.offer(
                ByteBuffer.allocate(1),
                BlockLease.of(ByteBuffer.allocate(bodyLength), closedLeaseCount::incrementAndGet));
    }
}

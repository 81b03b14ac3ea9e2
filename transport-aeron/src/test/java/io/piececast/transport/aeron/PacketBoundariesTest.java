package io.piececast.transport.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class PacketBoundariesTest {
    private static final int SIZE = 256;

    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[1 << 16]);
    private int end;

    @Test
    void writesAreSegmentedOnlyBetweenFragments() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Set<Integer> bounds = new HashSet<>();
            end = 0;
            for (int i = random.nextInt(60); i >= 0; i--) {
                bounds.add(append(1, end, random.nextBoolean() ? SIZE : 32 + random.nextInt(SIZE - 31)));
            }
            boolean segmented = seed % 2 == 0;
            for (int start = 0; start < end; ) {
                int next = PacketBoundaries.findEndOfWrite(buffer, start, end, SIZE, segmented);
                assertThat(next - start).as("seed %d", seed).isBetween(1, segmented ? end : SIZE);
                for (; start < next; start = Math.min(next, start + SIZE)) {
                    assertThat(bounds).as("seed %d", seed).contains(Math.min(next, start + SIZE));
                }
            }
        }
    }

    @Test
    void fullFragmentsGoInOneWrite() {
        for (int i = 0; i < 40; i++) {
            append(1, end, SIZE);
        }
        append(1, end, 50);
        assertThat(PacketBoundaries.findEndOfWrite(buffer, 0, end, SIZE, true)).isEqualTo(end);
    }

    @Test
    void aReadIsSplitAtGapsOtherSessionsAndHeartbeats() {
        append(1, 0, SIZE);
        int beforeGap = append(1, SIZE, SIZE);
        int beforeOtherSession = append(1, 3 * SIZE, SIZE);
        int beforeHeartbeat = append(2, 4 * SIZE, SIZE);
        int beforeTruncated = append(2, 5 * SIZE, 0);
        append(2, 5 * SIZE, SIZE);
        int start = 0;
        for (int bound : List.of(beforeGap, beforeOtherSession, beforeHeartbeat, beforeTruncated, beforeTruncated)) {
            start = PacketBoundaries.findEndOfPacket(buffer, start, end - 1);
            assertThat(start).isEqualTo(bound);
        }
    }

    private int append(int session, int termOffset, int length) {
        DataHeaderFlyweight header = new DataHeaderFlyweight();
        header.wrap(buffer, end, DataHeaderFlyweight.HEADER_LENGTH);
        header.sessionId(session)
                .termOffset(termOffset)
                .headerType(HeaderFlyweight.HDR_TYPE_DATA)
                .frameLength(length);
        end += Math.max(32, (length + 31) / 32 * 32);
        return end;
    }
}

package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** A buffer in the middle of a larger array, which detects a changed position or limit, and a write outside it. */
final class GuardedBuffer {
    private static final int OFFSET = 37;
    private static final int POSITION = 11;
    private static final int START = OFFSET + POSITION;

    private final byte[] array;
    private final byte[] originalArray;
    private final int length;
    private final ByteBuffer buffer;

    private GuardedBuffer(byte[] content) {
        length = content.length;
        array = ContractSupport.randomBytes(length, 2 * START + length);
        System.arraycopy(content, 0, array, START, length);
        originalArray = array.clone();
        buffer = ByteBuffer.wrap(array)
                .position(OFFSET)
                .slice()
                .position(POSITION)
                .limit(POSITION + length);
    }

    static GuardedBuffer wrap(byte[] content) {
        return new GuardedBuffer(content);
    }

    static GuardedBuffer withCapacity(int capacity) {
        return new GuardedBuffer(ContractSupport.randomBytes(-1, capacity));
    }

    ByteBuffer buffer() {
        return buffer;
    }

    byte[] getWrittenBytes(int count) {
        assertThat(count).as("the count of bytes written").isBetween(0, length);
        return Arrays.copyOfRange(array, START, START + count);
    }

    void assertUnmodified() {
        assertWithinBounds();
        assertTrue(Arrays.equals(array, originalArray), "The source's bytes were changed");
    }

    void assertWithinBounds() {
        assertThat(List.of(buffer.position(), buffer.limit()))
                .as("a borrowed buffer's position and limit")
                .containsExactly(POSITION, POSITION + length);
        int end = START + length;
        assertTrue(
                Arrays.equals(array, 0, START, originalArray, 0, START)
                        && Arrays.equals(array, end, array.length, originalArray, end, array.length),
                "Bytes outside the buffer were changed");
    }
}

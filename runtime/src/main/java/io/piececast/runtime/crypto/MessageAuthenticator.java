package io.piececast.runtime.crypto;

/**
 * A MAC for short messages: SipHash-2-4 with its 128-bit output. Immutable.
 *
 * <p>A new JVM spends 0.15 s of CPU on compiling the JDK's HMAC-SHA256 during its first transfer, and 0.1 s on Guava's
 * SipHash, which has only the 64-bit output. This is one small loop.
 */
public final class MessageAuthenticator {
    public static final int KEY_LENGTH = 16;
    public static final int TAG_LENGTH = 16;

    private static final int COMPRESSION_ROUNDS = 2;
    private static final int FINALIZATION_ROUNDS = 4;

    private final long key0;
    private final long key1;

    /** {@code key} has {@link #KEY_LENGTH} uniformly random bytes. */
    public MessageAuthenticator(byte[] key) {
        this.key0 = readWord(key, 0, Long.BYTES);
        this.key1 = readWord(key, Long.BYTES, Long.BYTES);
    }

    /** Returns the tag of {@code message}. */
    public byte[] sign(byte[] message) {
        long[] state = {
            key0 ^ 0x736f6d6570736575L,
            key1 ^ 0x646f72616e646f6dL ^ 0xee,
            key0 ^ 0x6c7967656e657261L,
            key1 ^ 0x7465646279746573L
        };
        int tailOffset = message.length & -Long.BYTES;
        for (int offset = 0; offset < tailOffset; offset += Long.BYTES) {
            mix(state, readWord(message, offset, Long.BYTES), COMPRESSION_ROUNDS);
        }
        long lastWord = readWord(message, tailOffset, message.length - tailOffset) | (long) message.length << 56;
        mix(state, lastWord, COMPRESSION_ROUNDS);
        byte[] tag = new byte[TAG_LENGTH];
        state[2] ^= 0xee;
        writeTagWord(state, tag, 0);
        state[1] ^= 0xdd;
        writeTagWord(state, tag, Long.BYTES);
        return tag;
    }

    private static void writeTagWord(long[] state, byte[] tag, int offset) {
        mix(state, 0, FINALIZATION_ROUNDS);
        long word = state[0] ^ state[1] ^ state[2] ^ state[3];
        for (int i = 0; i < Long.BYTES; i++) {
            tag[offset + i] = (byte) (word >>> (Byte.SIZE * i));
        }
    }

    private static void mix(long[] state, long word, int roundCount) {
        long v0 = state[0];
        long v1 = state[1];
        long v2 = state[2];
        long v3 = state[3] ^ word;
        for (int round = 0; round < roundCount; round++) {
            v0 += v1;
            v2 += v3;
            v1 = Long.rotateLeft(v1, 13) ^ v0;
            v3 = Long.rotateLeft(v3, 16) ^ v2;
            v0 = Long.rotateLeft(v0, 32) + v3;
            v2 += v1;
            v1 = Long.rotateLeft(v1, 17) ^ v2;
            v3 = Long.rotateLeft(v3, 21) ^ v0;
            v2 = Long.rotateLeft(v2, 32);
        }
        state[0] = v0 ^ word;
        state[1] = v1;
        state[2] = v2;
        state[3] = v3;
    }

    /** Little-endian. */
    private static long readWord(byte[] bytes, int offset, int length) {
        long word = 0;
        for (int i = length - 1; i >= 0; i--) {
            word = word << Byte.SIZE | (bytes[offset + i] & 0xFF);
        }
        return word;
    }
}

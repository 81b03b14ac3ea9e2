package io.piececast.codec.zstd;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Shuffles the bytes of a block into eight planes, by their offset in an 8-byte word. Numbers of 2, 4 or 8 bytes
 * then have all their exponents in some planes and all their noise in others, whatever their byte order and alignment.
 */
final class ByteShuffle {
    static final int PLANE_COUNT = Long.BYTES;

    /** The largest array of planes that a compressor or decompressor reuses. */
    static final int MAX_POOLED_BYTES = 1 << 20;

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long BYTES = 0x00FF00FF00FF00FFL;
    private static final long PAIRS = 0x0000FFFF0000FFFFL;
    private static final long HALVES = 0x00000000FFFFFFFFL;

    private ByteShuffle() {}

    /** Returns the length of each plane. Up to 63 bytes at the end of the block are in none. */
    static int getPlaneLength(int blockLength) {
        return blockLength / PLANE_COUNT / PLANE_COUNT * PLANE_COUNT;
    }

    static void split(byte[] block, int start, byte[] planes, int length) {
        for (int i = 0; i < length; i += PLANE_COUNT) {
            transpose(block, start + i * PLANE_COUNT, PLANE_COUNT, planes, i, length);
        }
    }

    static void join(byte[] planes, int length, byte[] block, int start) {
        for (int i = 0; i < length; i += PLANE_COUNT) {
            transpose(planes, i, length, block, start + i * PLANE_COUNT, PLANE_COUNT);
        }
    }

    /** Transposes a matrix of 8 by 8 bytes. In whole words, that is three times as fast as a byte at a time. */
    private static void transpose(byte[] from, int offset, int fromStride, byte[] to, int toOffset, int toStride) {
        long a = (long) WORD.get(from, offset);
        long b = (long) WORD.get(from, offset + fromStride);
        long c = (long) WORD.get(from, offset + 2 * fromStride);
        long d = (long) WORD.get(from, offset + 3 * fromStride);
        long e = (long) WORD.get(from, offset + 4 * fromStride);
        long f = (long) WORD.get(from, offset + 5 * fromStride);
        long g = (long) WORD.get(from, offset + 6 * fromStride);
        long h = (long) WORD.get(from, offset + 7 * fromStride);

        long ab = (a >>> 8 ^ b) & BYTES;
        long cd = (c >>> 8 ^ d) & BYTES;
        long ef = (e >>> 8 ^ f) & BYTES;
        long gh = (g >>> 8 ^ h) & BYTES;
        transposePairs(a ^ ab << 8, c ^ cd << 8, e ^ ef << 8, g ^ gh << 8, to, toOffset, 2 * toStride);
        transposePairs(b ^ ab, d ^ cd, f ^ ef, h ^ gh, to, toOffset + toStride, 2 * toStride);
    }

    /** Transposes a matrix of 4 by 4 pairs of bytes. */
    private static void transposePairs(long a, long b, long c, long d, byte[] to, int offset, int stride) {
        long ab = (a >>> 16 ^ b) & PAIRS;
        long cd = (c >>> 16 ^ d) & PAIRS;
        long first = a ^ ab << 16;
        long second = b ^ ab;
        long third = c ^ cd << 16;
        long fourth = d ^ cd;
        WORD.set(to, offset, (first & HALVES) | third << 32);
        WORD.set(to, offset + stride, (second & HALVES) | fourth << 32);
        WORD.set(to, offset + 2 * stride, first >>> 32 | (third & ~HALVES));
        WORD.set(to, offset + 3 * stride, second >>> 32 | (fourth & ~HALVES));
    }
}

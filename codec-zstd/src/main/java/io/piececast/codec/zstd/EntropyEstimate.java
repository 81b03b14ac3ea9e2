package io.piececast.codec.zstd;

/**
 * The entropy of a block, estimated from a sample. In an array of numbers it depends on a byte's offset in its number:
 * a float's exponent has low entropy, and the low bits of its fraction are noise.
 *
 * @param bits the entropy of a byte
 * @param bitsPerPlane the entropy of a byte whose {@linkplain ByteShuffle plane} is known
 * @param noisyPlanes a bit for each plane that no coder could shrink
 */
record EntropyEstimate(double bits, double bitsPerPlane, int noisyPlanes) {
    private static final int RUN_COUNT = 16;
    private static final int RUN_BYTES = 256;
    private static final int SAMPLE_BYTES = RUN_COUNT * RUN_BYTES;
    private static final int BYTE_VALUE_COUNT = 256;
    private static final double NOISE_BITS = 7.7;
    private static final double MIN_GAIN = 0.04;
    private static final double SIMILARITY_BITS = 0.25;
    private static final float[] N_LOG_N = new float[SAMPLE_BYTES + 1];

    /** The estimate of a block that is shorter than the sample. */
    static final EntropyEstimate NONE = new EntropyEstimate(0, 0, 0);

    static {
        for (int n = 1; n <= SAMPLE_BYTES; n++) {
            N_LOG_N[n] = (float) (n * Math.log(n));
        }
    }

    static EntropyEstimate of(byte[] block, int start, int length) {
        if (length < SAMPLE_BYTES) {
            return NONE;
        }
        char[] byPlane = new char[ByteShuffle.PLANE_COUNT * BYTE_VALUE_COUNT];
        int stride = length / RUN_COUNT / ByteShuffle.PLANE_COUNT * ByteShuffle.PLANE_COUNT;
        for (int run = 0; run < RUN_COUNT; run++) {
            countBytes(block, start + run * stride, byPlane);
        }
        char[] all = new char[BYTE_VALUE_COUNT];
        double sum = 0;
        int noisy = 0;
        for (int plane = 0; plane < ByteShuffle.PLANE_COUNT; plane++) {
            double bits = computeEntropy(byPlane, plane * BYTE_VALUE_COUNT, SAMPLE_BYTES / ByteShuffle.PLANE_COUNT);
            sum += bits;
            noisy |= bits > NOISE_BITS ? 1 << plane : 0;
            addCounts(byPlane, plane * BYTE_VALUE_COUNT, all);
        }
        return new EntropyEstimate(computeEntropy(all, 0, SAMPLE_BYTES), sum / ByteShuffle.PLANE_COUNT, noisy);
    }

    boolean isLikelyNumeric() {
        return bitsPerPlane < bits * (1 - MIN_GAIN);
    }

    /** Returns whether the sampled bytes rule out that the block is random. */
    boolean showsRedundancy() {
        return this != NONE && noisyPlanes != (1 << ByteShuffle.PLANE_COUNT) - 1;
    }

    boolean isNoise(int plane) {
        return (noisyPlanes & 1 << plane) != 0;
    }

    /** Returns whether both blocks are likely to be parts of one array. */
    boolean isSimilarTo(EntropyEstimate other) {
        return Math.abs(bits - other.bits) < SIMILARITY_BITS
                && Math.abs(bitsPerPlane - other.bitsPerPlane) < SIMILARITY_BITS;
    }

    private static void countBytes(byte[] block, int start, char[] byPlane) {
        for (int i = 0; i < RUN_BYTES; i++) {
            byPlane[i % ByteShuffle.PLANE_COUNT * BYTE_VALUE_COUNT + (block[start + i] & 0xFF)]++;
        }
    }

    private static void addCounts(char[] counts, int start, char[] sums) {
        for (int i = 0; i < BYTE_VALUE_COUNT; i++) {
            sums[i] = (char) (sums[i] + counts[start + i]);
        }
    }

    /** With the Miller-Madow correction, without which a plane's smaller sample would bias its entropy downward. */
    private static double computeEntropy(char[] counts, int start, int total) {
        float sum = 0;
        int distinctCount = 0;
        for (int i = start; i < start + BYTE_VALUE_COUNT; i++) {
            sum += N_LOG_N[counts[i]];
            distinctCount += -counts[i] >>> 31;
        }
        return (N_LOG_N[total] - sum + (distinctCount - 1) / 2.0) / total / Math.log(2);
    }
}

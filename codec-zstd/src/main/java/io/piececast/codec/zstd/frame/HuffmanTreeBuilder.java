package io.piececast.codec.zstd.frame;

import static io.piececast.codec.zstd.frame.FrameFormat.MAX_HUFFMAN_BITS;

import java.util.Arrays;

/** Finds a Huffman code of at most {@link FrameFormat#MAX_HUFFMAN_BITS} bits. */
final class HuffmanTreeBuilder {
    private HuffmanTreeBuilder() {}

    /** {@code counts} has an entry for each byte value. They sum to {@code total}, and at least two are positive. */
    static HuffmanWeights buildWeights(int[] counts, int total) {
        // The count above the symbol, so that they sort by count.
        int[] leaves = new int[counts.length];
        int leafCount = 0;
        int lastSymbol = 0;
        for (int symbol = 0; symbol < counts.length; symbol++) {
            if (counts[symbol] > 0) {
                leaves[leafCount++] = counts[symbol] << 8 | symbol;
                lastSymbol = symbol;
            }
        }
        Arrays.sort(leaves, 0, leafCount);

        // Raising the rarest counts flattens the tree, at a cost of a fraction of a percent.
        int[] depths;
        int maxBits;
        int minCount = Math.max(1, total >> MAX_HUFFMAN_BITS);
        do {
            depths = computeDepths(leaves, leafCount, minCount);
            maxBits = depths[0];
            minCount += Math.ceilDiv(minCount, 2);
        } while (maxBits > MAX_HUFFMAN_BITS);

        byte[] weights = new byte[lastSymbol + 1];
        for (int leaf = 0; leaf < leafCount; leaf++) {
            weights[leaves[leaf] & 0xFF] = (byte) (maxBits + 1 - depths[leaf]);
        }
        return new HuffmanWeights(weights, maxBits);
    }

    /** Merges from two sorted queues: the leaves, and the inner nodes after them. The first leaf is the deepest. */
    private static int[] computeDepths(int[] leaves, int leafCount, int minCount) {
        int[] counts = new int[2 * leafCount - 1];
        int[] parents = new int[counts.length];
        for (int leaf = 0; leaf < leafCount; leaf++) {
            counts[leaf] = Math.max(minCount, leaves[leaf] >> 8);
        }
        int nextLeaf = 0;
        int nextInner = leafCount;
        for (int node = leafCount; node < counts.length; node++) {
            for (int side = 0; side < 2; side++) {
                boolean takesLeaf =
                        nextLeaf < leafCount && (nextInner == node || counts[nextLeaf] <= counts[nextInner]);
                int child = takesLeaf ? nextLeaf++ : nextInner++;
                counts[node] += counts[child];
                parents[child] = node;
            }
        }
        int[] depths = new int[counts.length];
        for (int node = counts.length - 2; node >= 0; node--) {
            depths[node] = depths[parents[node]] + 1;
        }
        return depths;
    }
}

package io.piececast.feed.state;

import com.google.common.hash.HashCode;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A part of a stream, and where its {@link BlockEnvelope} starts in a pack file.
 *
 * @param hash the first {@link #HASH_BYTES} of the SHA-256 of its {@code length} bytes
 */
record Segment(HashCode hash, String fileName, int offset, int length) {
    static final int HASH_BYTES = 16;
    static final int ENCODED_BYTES = HASH_BYTES + 3 * Integer.BYTES;

    void encode(ByteBuffer target, int fileIndex) {
        target.put(hash.asBytes()).putInt(fileIndex).putInt(offset).putInt(length);
    }

    static Segment decode(ByteBuffer source, List<String> fileNames) {
        byte[] hash = new byte[HASH_BYTES];
        source.get(hash);
        return new Segment(HashCode.fromBytes(hash), fileNames.get(source.getInt()), source.getInt(), source.getInt());
    }
}

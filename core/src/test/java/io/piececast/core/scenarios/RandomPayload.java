package io.piececast.core.scenarios;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Serializes as any number of random bytes, which it checks as it reads them, and takes no memory. */
final class RandomPayload implements Serializable {
    private static final long serialVersionUID = 1;

    private final long size;
    private transient long verifiedBytes;

    /** {@code size} is a multiple of {@link ScenarioSupport#PIECE_SIZE}. */
    RandomPayload(long size) {
        this.size = size;
    }

    long getVerifiedBytes() {
        return verifiedBytes;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        SplittableRandom random = new SplittableRandom(size);
        byte[] chunk = new byte[ScenarioSupport.PIECE_SIZE];
        for (long writtenBytes = 0; writtenBytes < size; writtenBytes += chunk.length) {
            random.nextBytes(chunk);
            out.write(chunk);
        }
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        SplittableRandom random = new SplittableRandom(size);
        byte[] expected = new byte[ScenarioSupport.PIECE_SIZE];
        byte[] chunk = new byte[ScenarioSupport.PIECE_SIZE];
        for (; verifiedBytes < size; verifiedBytes += chunk.length) {
            random.nextBytes(expected);
            in.readFully(chunk);
            if (!Arrays.equals(chunk, expected)) {
                throw new IOException("Mismatch in the block at offset " + verifiedBytes);
            }
        }
    }
}

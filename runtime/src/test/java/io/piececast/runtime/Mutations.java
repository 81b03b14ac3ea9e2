package io.piececast.runtime;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Seeded corruption of bytes, for the tests of parsers. */
public final class Mutations {
    private Mutations() {}

    public static byte[] randomBytes(RandomGenerator random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Returns bytes that differ from {@code original}, which is not empty: flipped, overwritten, cut or lengthened. */
    public static byte[] mutate(byte[] original, RandomGenerator random) {
        byte[] bytes = original.clone();
        // Half of the mutations affect the first bytes, where types and lengths are.
        int at = random.nextInt(random.nextBoolean() ? bytes.length : Math.min(bytes.length, 48));
        int end = Math.min(bytes.length, at + Integer.BYTES);
        switch (random.nextInt(6)) {
            case 0 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(Byte.SIZE)));
            case 1 -> Arrays.fill(bytes, at, end, (byte) random.nextInt(-1, 1));
            case 2 -> System.arraycopy(randomBytes(random, end - at), 0, bytes, at, end - at);
            case 3 -> bytes = Arrays.copyOf(bytes, at);
            case 4 -> bytes = Arrays.copyOf(bytes, bytes.length + random.nextInt(1, 40));
            default -> bytes = randomBytes(random, random.nextInt(bytes.length + 1));
        }
        return Arrays.equals(bytes, original) ? mutate(original, random) : bytes;
    }
}

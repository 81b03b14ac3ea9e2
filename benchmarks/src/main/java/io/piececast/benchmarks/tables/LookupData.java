package io.piececast.benchmarks.tables;

import io.piececast.benchmarks.Payloads;
import java.util.HexFormat;
import java.util.SplittableRandom;

/** The entries of a lookup benchmark. An index at or past {@link #entryCount} gives a key that is absent. */
enum LookupData {
    /** 2M entries whose strings have nearly equal lengths, and only hits. */
    BASE(2_000_000, 1),
    /** Keys of 8 to 39 characters, and values of 4 to 259 of which most are short. */
    UNEVEN(2_000_000, 1),
    /** Half of the lookups miss. */
    MISSES(2_000_000, 2),
    LARGE(20_000_000, 1);

    final int entryCount;
    /** The lookups draw their indexes below this. */
    final int indexBound;

    LookupData(int entryCount, int lookupsPerHit) {
        this.entryCount = entryCount;
        this.indexBound = entryCount * lookupsPerHit;
    }

    long createLongKey(int index) {
        return new SplittableRandom(index).nextLong();
    }

    String createStringKey(int index) {
        if (this != UNEVEN) {
            return (String) Payloads.STRINGS.getKey(index);
        }
        SplittableRandom random = new SplittableRandom(index);
        return createText(random, random.nextInt(32)) + (10_000_000 + index);
    }

    String createStringValue(int index) {
        SplittableRandom random = new SplittableRandom(~index);
        return this == UNEVEN
                ? createText(random, 4 + (int) (256 * Math.pow(random.nextDouble(), 4)))
                : Payloads.createText(random);
    }

    private static String createText(SplittableRandom random, int length) {
        return HexFormat.of()
                .toHexDigits(random.nextLong())
                .repeat(length / 16 + 1)
                .substring(0, length);
    }
}

package io.piececast.table;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * Hashes keys. The default function is fast and the same everywhere, so equal content gives an equal image. Keys that
 * were chosen to collide under it cannot slow a lookup, which reads one slot. They only make {@link SlotAssignment}
 * fail, and it then uses PolymurHash with a random seed, whose chance of a collision is proven small for any keys.
 */
final class KeyHash {
    static final long DEFAULT_SEED = 0;

    private static final Hasher64 DEFAULT_HASHER = Hashing.rapidhashV3();

    /** Loaded only for keys that collide. */
    private static final class Seeds {
        static final SecureRandom RANDOM = new SecureRandom();
    }

    final long seed;
    private final boolean hashesWords;
    private final @Nullable Hasher64 seededHasher;

    KeyHash(FieldEncoding keyEncoding, long seed) {
        this.seed = seed;
        this.hashesWords = keyEncoding.isFixed() && keyEncoding.width() <= Long.BYTES;
        this.seededHasher = seed == DEFAULT_SEED ? null : Hashing.polymurHash2_0(0, seed);
    }

    static KeyHash random(FieldEncoding keyEncoding) {
        return new KeyHash(keyEncoding, Seeds.RANDOM.nextLong() | 1);
    }

    /** Hashes a fixed-width key of up to 8 bytes, given as their zero-extended little-endian value. */
    long ofWord(long word) {
        return seededHasher == null ? mix(word) : seededHasher.hashLongToLong(word);
    }

    /** The default hash of a word: the finalizer of SplitMix64, which is a bijection. */
    static long mix(long word) {
        long mixed = (word ^ (word >>> 30)) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
        return mixed ^ (mixed >>> 31);
    }

    long of(byte[] bytes, int offset, int length) {
        if (hashesWords) {
            return ofWord(Segments.getWord(bytes, offset, length));
        }
        return seededHasher == null
                ? DEFAULT_HASHER.hashBytesToLong(bytes, offset, length)
                : seededHasher.hashBytesToLong(bytes, offset, length);
    }
}

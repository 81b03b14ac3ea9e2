package io.piececast.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class ByteArrayPoolTest {
    private final ByteArrayPool pool = new ByteArrayPool(4096);

    @Test
    void reusesAnArrayOnceAndOnlyForItsLength() {
        assertThat(isReused(pool.acquire(1000), 1000)).isTrue();
        byte[] array = new byte[1000];
        pool.release(array);
        assertThat(pool.acquire(999)).hasSize(999);
        assertThat(pool.acquire(1000)).isNotSameAs(pool.acquire(1000));
    }

    @Test
    void roundsLengthsUpUnlessTheArrayCannotBePooled() {
        assertThat(pool.acquireAtLeast(1)).hasSize(256);
        assertThat(pool.acquireAtLeast(1000)).hasSize(1024);
        assertThat(pool.acquireAtLeast(4096)).hasSize(4096);
        assertThat(pool.acquireAtLeast(4097)).hasSize(4097);
    }

    @Test
    void dropsArraysBeyondItsBound() {
        assertThat(isReused(new byte[4096], 4096)).isTrue();
        assertThat(isReused(new byte[4097], 4097)).isFalse();
    }

    @Test
    void idlePoolRetainsNoArray() {
        WeakReference<byte[]> reference = releaseNewArray();
        System.gc();
        assertThat(reference.refersTo(null)).isTrue();
    }

    private WeakReference<byte[]> releaseNewArray() {
        byte[] array = new byte[100];
        pool.release(array);
        return new WeakReference<>(array);
    }

    /** Tries twice, since a garbage collection between the two calls empties the pool. */
    private boolean isReused(byte[] array, int length) {
        for (int attempt = 0; attempt < 2; attempt++) {
            pool.release(array);
            if (pool.acquire(length) == array) {
                return true;
            }
        }
        return false;
    }
}

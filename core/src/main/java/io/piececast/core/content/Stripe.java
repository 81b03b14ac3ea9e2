package io.piececast.core.content;

import io.piececast.core.chunk.EvictingStorage;
import io.piececast.core.chunk.PieceCipher;
import io.piececast.spi.support.RefCounted;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A group of the store with the key of its blocks. The store removes only whole groups, so this is the unit in which
 * pieces are dropped, and in which later versions of a feed keep them. Thread-safe.
 */
final class Stripe extends RefCounted {
    final EvictingStorage.Group group;
    final PieceCipher cipher;
    private final AtomicInteger blockCount = new AtomicInteger();

    Stripe(EvictingStorage.Group group, PieceCipher cipher) {
        this.group = group;
        this.cipher = cipher;
    }

    void countBlock() {
        blockCount.incrementAndGet();
    }

    int blockCount() {
        return blockCount.get();
    }

    @Override
    protected void free() {
        group.remove();
    }
}

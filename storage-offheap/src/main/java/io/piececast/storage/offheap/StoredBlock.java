package io.piececast.storage.offheap;

import io.piececast.spi.BlockLease;
import java.util.Optional;

/** The location of one block's bytes. Thread-safe. */
interface StoredBlock {
    /** Returns the bytes, or nothing if they cannot be read back as they were written, as after {@link #discard}. */
    Optional<BlockLease> lease();

    /** Frees the block's space. Called at most once. */
    void discard();
}

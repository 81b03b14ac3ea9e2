package io.piececast.table;

import java.io.IOException;
import java.io.StreamCorruptedException;

/** Creates the exception for a corrupt table. */
final class CorruptionErrors {
    private CorruptionErrors() {}

    static IOException of(String detail) {
        return new StreamCorruptedException("The table is corrupt: " + detail);
    }
}

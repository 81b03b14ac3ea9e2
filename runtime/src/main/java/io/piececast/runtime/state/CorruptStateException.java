package io.piececast.runtime.state;

import java.io.IOException;
import java.nio.file.Path;

/** A file of the {@link StateDirectory} is missing, or does not hold what was written. A retry will not help. */
public final class CorruptStateException extends IOException {
    private static final long serialVersionUID = 1;

    public CorruptStateException(Path file, String reason) {
        super(file + " is corrupt: " + reason);
    }
}

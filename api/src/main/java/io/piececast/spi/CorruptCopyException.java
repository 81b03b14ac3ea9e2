package io.piececast.spi;

import java.io.IOException;
import java.nio.file.Path;

/**
 * A local copy no longer has the content that was received. If {@link Revision#patch} throws this at a reader, the
 * reader fetches the whole version at once.
 */
public final class CorruptCopyException extends IOException {
    private static final long serialVersionUID = 1;

    public CorruptCopyException(Path copy) {
        super("Files of the local copy " + copy + " were deleted or modified");
    }
}

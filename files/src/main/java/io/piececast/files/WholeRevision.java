package io.piececast.files;

import io.piececast.spi.Revision;
import io.piececast.spi.RevisionContext;
import java.util.Optional;

/** A version of files. Each is published whole, and the factory sends only the chunks that a reader lacks. */
interface WholeRevision extends Revision {
    @Override
    default Optional<Object> diff(Object next) {
        return Optional.empty();
    }

    @Override
    default Revision patch(Object change, RevisionContext context) {
        throw new IllegalArgumentException(
                "A feed of files takes no change sets. Publish the path again; only the differences are sent.");
    }
}

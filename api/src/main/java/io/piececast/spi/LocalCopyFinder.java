package io.piececast.spi;

import java.io.IOException;
import java.util.List;

/** Finds local data that may share content with a value that is about to be fetched, such as a partial download. */
public interface LocalCopyFinder {
    /** The length of the prefix that {@link #findCopies} is given, unless the stream is shorter. */
    int HEAD_LENGTH = 512;

    /**
     * Returns the streams in which to look for the value's chunks. The origin can test which chunks they hold, so return
     * only what the value is meant to replace. Runs at most once, on a library thread, while the format waits for its
     * first byte. An exception fails the read.
     *
     * @param head the first bytes of the value's stream, verified
     */
    List<StreamView> findCopies(byte[] head) throws IOException;
}

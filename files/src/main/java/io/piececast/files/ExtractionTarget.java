package io.piececast.files;

import io.piececast.BroadcastException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Chooses the directory that a received file or directory is extracted to, in place of the store. Its methods run on
 * library threads. In a feed, the extraction of an outdated version may still run when that of a later one starts.
 *
 * @see FilesFormatProvider#FilesFormatProvider(ExtractionTarget)
 */
public interface ExtractionTarget {
    /**
     * A file or a directory that may share content with a broadcast. That content is not fetched, and files that are
     * equal in content and attributes are hard-linked into the new copy.
     *
     * @param isPartial whether it is the result of an interrupted {@link CopyWriter#copyInto}. The new copy may then take
     *     over its files and complete them in place.
     */
    record LocalCopy(Path root, boolean isPartial) {}

    /** Writes one copy. Peers are served from that copy, for as long as it is unchanged. Not thread-safe. */
    interface CopyWriter {
        /**
         * Writes the copy into the existing {@code directory} with the source's modes and modification times, syncs it to
         * disk, and returns its path. Blocks until all content has arrived, and may be called once. If it throws, the
         * partial copy stays.
         */
        Path copyInto(Path directory) throws IOException;

        /**
         * Renames the complete copy to {@code path} on the same file system, and syncs the parent of that. May be called
         * after {@link #extract} has returned.
         *
         * @param replace whether to replace what is at {@code path}, which may be left in the directory that
         *     {@link #copyInto} was given. A directory is replaced atomically only on Linux, with native access, on a file
         *     system that supports {@code RENAME_EXCHANGE}.
         */
        void moveTo(Path path, boolean replace) throws IOException;
    }

    /**
     * Returns the copies to take content from, best first. The origin can test which chunks they hold, so return only what
     * the broadcast is meant to replace. Missing and unreadable entries are skipped, and no link is followed. Runs before
     * {@link #extract}, but not for a broadcast so small that it is fetched at once.
     *
     * @param name as for {@link #extract}
     * @throws BroadcastException to fail {@code value()} with that message
     */
    default List<LocalCopy> findLocalCopies(Path name) throws IOException {
        return List.of();
    }

    /**
     * Calls {@code writer} and returns the broadcast's value. The files then belong to the caller, and Piececast never
     * deletes them. Runs once for each time that the broadcast is decoded.
     *
     * @param name the source's file name, as a relative path of one element
     * @throws BroadcastException to fail {@code value()} with that message
     */
    Path extract(Path name, CopyWriter writer) throws IOException;
}

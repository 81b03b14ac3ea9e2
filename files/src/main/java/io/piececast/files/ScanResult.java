package io.piececast.files;

import com.google.common.hash.HashCode;
import java.nio.file.Path;
import java.util.List;

/**
 * The summary of one {@link TreeWalker} traversal.
 *
 * @param state differs once any entry has been added, removed or written to
 * @param inodeTimeHash also differs for a read-only file that was rewritten with its modification time restored, or linked to
 * @param newest the entry that changed last
 * @param fileCount the entries that are not directories
 * @param skipped describes the first few entries that were skipped
 */
record ScanResult(
        HashCode state, long inodeTimeHash, Path newest, long fileCount, long skippedCount, List<String> skipped) {}

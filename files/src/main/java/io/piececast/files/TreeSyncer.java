package io.piececast.files;

import io.piececast.spi.DaemonThreads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** Syncs a tree to disk, mostly in the background while it is extracted. For the extracting thread only. */
final class TreeSyncer implements ContentWriter.ProgressListener {
    private static final long STEP_BYTES = 8 << 20;

    /** Each fsync may wait for a journal commit, so one syncfs is faster for more entries than this. */
    private static final int MAX_FSYNC_COUNT = 64;

    private final ArchiveIndex index;
    private final Path directory;
    private final Path root;
    private @Nullable FutureTask<?> step;
    private long stepOffset;
    private int stepEntryIndex;

    /** @param directory the parent of the tree's root */
    TreeSyncer(ArchiveIndex index, Path directory) throws IOException {
        this.index = index;
        this.directory = directory;
        this.root = directory.resolve(index.getRootName());
    }

    /** Syncs a file or a directory, unless it cannot be opened for that. */
    static void syncPath(Path path) throws IOException {
        // Windows syncs only a file that is open for writing.
        boolean needsWrite = !AttributePolicy.POSIX && !Files.isDirectory(path);
        try (FileChannel channel =
                FileChannel.open(path, needsWrite ? StandardOpenOption.WRITE : StandardOpenOption.READ)) {
            channel.force(true);
        } catch (AccessDeniedException _) {
            // A directory on Windows, or an entry without read permission.
        }
    }

    @Override
    public void onWritten(int entryIndex, long archiveOffset) throws IOException {
        if (archiveOffset - stepOffset < STEP_BYTES || (step != null && !step.isDone())) {
            return;
        }
        awaitStep();
        int firstIndex = stepEntryIndex;
        stepOffset = archiveOffset;
        stepEntryIndex = entryIndex;
        step = new FutureTask<>(() -> {
            syncEntries(firstIndex, entryIndex + 1);
            return null;
        });
        new DaemonThreads("files-sync").newThread(step).start();
    }

    /** Returns when the complete tree is on disk. */
    void finish() throws IOException {
        syncEntries(0, index.getEntryCount());
        // The kernel reports a write error only once, perhaps to the background step.
        awaitStep();
    }

    private void awaitStep() throws IOException {
        try {
            if (step != null) {
                step.get();
            }
        } catch (ExecutionException e) {
            throw new IOException(String.valueOf(e.getCause()), e.getCause());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while syncing " + root);
        }
    }

    private void syncEntries(int startIndex, int endIndex) throws IOException {
        if (endIndex - startIndex > MAX_FSYNC_COUNT && LinuxFileCalls.trySyncFileSystem(directory)) {
            return;
        }
        EntryLocator locator = new EntryLocator(index, root);
        for (int i = startIndex; i < endIndex; i++) {
            if (index.getEntry(i).type() != ArchiveEntry.EntryType.LINK) {
                syncPath(locator.locate(i));
            }
        }
    }
}

package io.piececast.cli;

import static java.util.Objects.requireNonNull;

import io.piececast.files.ExtractionTarget;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where {@code get} puts its copy, or each version of a feed in turn. A copy is written in a {@link PartialDirectory}, and
 * is renamed to the target when it is complete. Thread-safe; a new extraction interrupts the one before it.
 */
final class Destination implements ExtractionTarget {
    private final TargetSelector selector;

    /** The complete copies that {@link #commit} has not taken yet, by their attempt's directory. */
    private final Map<Path, CopyWriter> stagedWriters = new HashMap<>();

    /** Fixed by the first extraction, so that a feed's versions have one path whatever their names. */
    private @Nullable Path target;

    private @Nullable PartialDirectory partialDirectory;
    private @Nullable Thread writerThread;
    private @Nullable Path lastCommitted;
    private boolean isPruned;
    private boolean closed;

    Destination(TargetSelector selector) {
        this.selector = selector;
    }

    @Override
    public synchronized List<LocalCopy> findLocalCopies(Path name) {
        try {
            List<LocalCopy> copies = new ArrayList<>();
            for (Path partial : prepareExtraction(name).pruneAndListCopies(stagedWriters.keySet())) {
                copies.add(new LocalCopy(partial, true));
            }
            isPruned = true;
            if (checkReplaceable()) {
                copies.add(new LocalCopy(requireNonNull(target), false));
            }
            return copies;
        } catch (IOException e) {
            throw createWriteFailure(e);
        }
    }

    /** Writes the copy in the partial directory, and returns its path there. */
    @Override
    public Path extract(Path name, CopyWriter writer) {
        try {
            Path attempt = startAttempt(name);
            boolean isComplete = false;
            try {
                Path staged = writer.copyInto(attempt);
                isComplete = true;
                return staged;
            } finally {
                endAttempt(attempt, isComplete ? writer : null);
            }
        } catch (IOException e) {
            throw createWriteFailure(e);
        }
    }

    /** Renames a result of {@link #extract} to the target path, and returns that path. */
    synchronized Path commit(Path staged) {
        Path targetPath = requireNonNull(target);
        // A feed may give the same content a new version number.
        if (staged.equals(lastCommitted)) {
            return targetPath;
        }
        stopWriter();
        checkOpen();
        Path attempt = requireNonNull(staged.getParent());
        CopyWriter writer = stagedWriters.remove(attempt);
        if (writer == null) {
            throw new CommandException("The copy " + staged + " was replaced by a later one.");
        }
        try {
            boolean replace = checkReplaceable();
            if (selector.isFollowing()) {
                FollowMarker.write(staged, targetPath, attempt);
            }
            writer.moveTo(targetPath, replace);
            lastCommitted = staged;
            closed = !selector.isFollowing();
            stagedWriters.clear();
            requireNonNull(partialDirectory).discardAttempts();
            return targetPath;
        } catch (FileAlreadyExistsException _) {
            throw TargetSelector.createExistsFailure(targetPath);
        } catch (IOException e) {
            throw createWriteFailure(e);
        }
    }

    /** Deletes what {@link #commit} has replaced, without delaying the next extraction. */
    void deleteReplacedCopies() {
        PartialDirectory directory;
        synchronized (this) {
            directory = partialDirectory;
        }
        if (directory != null) {
            directory.deleteTrash();
        }
    }

    /** Interrupts a copy in progress, and returns the directory in which it stays, if any. Later calls return nothing. */
    synchronized Optional<Path> close() {
        closed = true;
        stopWriter();
        PartialDirectory directory = partialDirectory;
        partialDirectory = null;
        return directory != null && directory.close() ? Optional.of(directory.getPath()) : Optional.empty();
    }

    private synchronized Path startAttempt(Path name) throws IOException {
        PartialDirectory directory = prepareExtraction(name);
        // A small archive looks for no local copies.
        if (!isPruned) {
            var _ = directory.pruneAndListCopies(stagedWriters.keySet());
        }
        isPruned = false;
        Path attempt = directory.createAttempt();
        writerThread = Thread.currentThread();
        return attempt;
    }

    private synchronized void endAttempt(Path attempt, @Nullable CopyWriter completeWriter) {
        if (completeWriter != null) {
            stagedWriters.put(attempt, completeWriter);
        }
        writerThread = null;
        // An interrupt from stopWriter() must not reach the thread's next task.
        var _ = Thread.interrupted();
        notifyAll();
    }

    private PartialDirectory prepareExtraction(Path name) throws IOException {
        stopWriter();
        checkOpen();
        Path targetPath = target != null ? target : selector.selectTarget(name);
        target = targetPath;
        var _ = checkReplaceable();
        partialDirectory = partialDirectory == null
                ? PartialDirectory.open(targetPath)
                : partialDirectory.reopenIfDeleted(targetPath);
        return partialDirectory;
    }

    /** Returns whether there may be something to replace. */
    private boolean checkReplaceable() {
        return lastCommitted != null || selector.checkReplaceable(requireNonNull(target));
    }

    /** Releases the lock while it waits. */
    private void stopWriter() {
        boolean wasInterrupted = false;
        while (writerThread != null) {
            writerThread.interrupt();
            try {
                wait();
            } catch (InterruptedException _) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new CommandException("Interrupted.");
        }
    }

    private CommandException createWriteFailure(IOException cause) {
        return new CommandException(
                "Cannot write to " + selector.getParentDirectory() + ": "
                        + (cause instanceof AccessDeniedException ? "permission denied" : cause.getMessage()) + ".",
                cause);
    }
}

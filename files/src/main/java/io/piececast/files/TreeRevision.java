package io.piececast.files;

import io.piececast.BroadcastException;
import io.piececast.spi.CorruptCopyException;
import io.piececast.spi.HostFolder;
import io.piececast.spi.RevisionContext;
import io.piececast.spi.SourceFile;
import java.io.IOException;

/**
 * One version of a file or a directory in a feed. It has its own directories, but its files are hard links into the
 * broadcast that delivered it, so all versions and all JVMs of a host share one copy of each file.
 */
final class TreeRevision implements WholeRevision {
    private final DiskReservations reservations;
    private final DiskReservations.Lease reservation;
    private final HostFolder directory;
    private final ExtractedTree copy;

    TreeRevision(ExtractedTree received, DiskReservations reservations, RevisionContext context) throws IOException {
        this.reservation = reservations.acquire(received.readUsage(), context);
        HostFolder opened = null;
        try {
            opened = context.openPrivateFolder(reservation.unsharedBytes());
            this.copy = received.linkInto(opened.path());
            this.directory = opened;
            // The new copy's fingerprint detects later writes to the shared files, and this check detects earlier ones.
            received.verify();
        } catch (IOException | RuntimeException | Error e) {
            if (opened != null) {
                opened.close();
            }
            reservations.release(reservation);
            throw e;
        }
        this.reservations = reservations;
    }

    @Override
    public Object value() {
        return copy.root();
    }

    @Override
    public Object whole() {
        try {
            copy.verify();
        } catch (CorruptCopyException e) {
            throw new BroadcastException(e.getMessage() + ". Publish that version's source again.", e);
        }
        return new SourceFile(copy.root());
    }

    @Override
    public boolean isIntact() {
        return copy.fingerprint().matchesThrottled();
    }

    @Override
    public boolean usesPaths() {
        return true;
    }

    @Override
    public void release(boolean maybeInUse) {
        directory.close();
        reservations.release(reservation);
    }
}

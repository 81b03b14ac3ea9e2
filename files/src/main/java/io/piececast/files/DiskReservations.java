package io.piececast.files;

import io.piececast.spi.HostFolder;
import io.piececast.spi.RevisionContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Reserves store capacity once for the files that successive versions share, so that each further version accounts only
 * for its new files. Thread-safe.
 */
final class DiskReservations {
    /** @param unsharedBytes what the version must account for by itself */
    record Lease(SharedReservation reservation, long unsharedBytes) {}

    static final class SharedReservation {
        private final UUID lineage;
        private final long reservedBytes;
        private final HostFolder directory;
        private int leaseCount;

        private SharedReservation(UUID lineage, long reservedBytes, RevisionContext context) throws IOException {
            this.lineage = lineage;
            this.reservedBytes = reservedBytes;
            this.directory = context.openPrivateFolder(reservedBytes);
        }
    }

    private final Map<UUID, SharedReservation> byLineage = new HashMap<>();

    /** Shares a reservation of which the version takes 50% to 100%. A new one has 1/8 to spare, so that versions can grow. */
    Lease acquire(ExtractedTree.DiskUsage usage, RevisionContext context) throws IOException {
        long length = usage.length();
        synchronized (this) {
            SharedReservation shared = byLineage.get(usage.lineage());
            if (shared != null && length <= shared.reservedBytes && length >= shared.reservedBytes / 2) {
                shared.leaseCount++;
                return new Lease(shared, length - usage.linkedBytes());
            }
        }
        // The store may block to evict, and so release other leases.
        SharedReservation created = new SharedReservation(usage.lineage(), length + length / 8, context);
        synchronized (this) {
            created.leaseCount++;
            byLineage.put(usage.lineage(), created);
        }
        return new Lease(created, 0);
    }

    void release(Lease lease) {
        SharedReservation shared = lease.reservation();
        synchronized (this) {
            if (--shared.leaseCount > 0) {
                return;
            }
            byLineage.remove(shared.lineage, shared);
        }
        shared.directory.close();
    }
}

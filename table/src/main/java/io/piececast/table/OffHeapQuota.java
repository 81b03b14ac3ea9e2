package io.piececast.table;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.piececast.StoreFullException;
import io.piececast.spi.support.LastResortGc;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the memory that all tables allocate off the heap by {@code -XX:MaxDirectMemorySize}, which the JVM does not
 * apply to shared arenas. Mappings do not count. Thread-safe.
 */
final class OffHeapQuota {
    static final OffHeapQuota SHARED = new OffHeapQuota();

    /** Reading the JVM's option loads JMX. Write buffers stay below this, so tables in files never pay for that. */
    private static final long MIN_LIMIT_BYTES = 16 << 20;

    private static final long CLEANER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private long reservedBytes;
    /** 0 until it is needed. */
    private long limitBytes;

    private OffHeapQuota() {}

    /**
     * Reserves {@code size} bytes. At the limit it first collects unreachable tables, as the JDK does for direct buffers.
     * An interrupt does not end that wait, and stays set.
     *
     * @throws StoreFullException if they do not fit even then
     */
    synchronized void reserve(long size) {
        if (!hasCapacity(size) && size <= limitBytes) {
            LastResortGc.collect();
            awaitCapacity(size);
        }
        if (!hasCapacity(size)) {
            throw new StoreFullException(
                    "There is no memory for this table: it needs " + size + " more bytes, and tables"
                            + " hold " + reservedBytes + " of at most " + limitBytes
                            + ". Raise -XX:MaxDirectMemorySize, which by"
                            + " default is -Xmx, or store tables in files with piececast.store.plaintext=true.");
        }
        reservedBytes += size;
    }

    synchronized void release(long size) {
        reservedBytes -= size;
        notifyAll();
    }

    private boolean hasCapacity(long size) {
        if (reservedBytes + size <= MIN_LIMIT_BYTES) {
            return true;
        }
        if (limitBytes == 0) {
            limitBytes = Math.max(MIN_LIMIT_BYTES, readMaxDirectMemorySize());
        }
        return reservedBytes + size <= limitBytes;
    }

    private void awaitCapacity(long size) {
        long deadlineNanos = System.nanoTime() + CLEANER_TIMEOUT_NANOS;
        boolean interrupted = false;
        while (!hasCapacity(size) && deadlineNanos - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static long readMaxDirectMemorySize() {
        long configured;
        try {
            HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            configured = vm == null
                    ? 0
                    : Long.parseLong(vm.getVMOption("MaxDirectMemorySize").getValue());
        } catch (IllegalArgumentException | NoClassDefFoundError e) {
            // Not HotSpot, or a runtime image without jdk.management.
            configured = 0;
        }
        return configured > 0 ? configured : Runtime.getRuntime().maxMemory();
    }
}

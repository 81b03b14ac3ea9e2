package io.piececast.spi.support;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reuses large arrays during a transfer, since allocating one costs more than filling it. Thread-safe.
 *
 * <p>Free arrays are bounded in total size and only weakly reachable, so an idle pool retains none and needs no closing.
 * An acquired array has arbitrary content. Releasing it is optional.
 */
public final class ByteArrayPool {
    private static final int MIN_SIZE_CLASS_STEP = 256;
    private static final int SIZE_CLASSES_PER_DOUBLING = 8;

    private static final class FreeLists {
        final Map<Integer, Deque<byte[]>> byLength = new HashMap<>();
        long totalBytes;
    }

    private final long maxFreeBytes;
    private WeakReference<@Nullable FreeLists> freeLists = new WeakReference<>(null);

    /** Creates a pool whose free arrays total at most {@code maxFreeBytes}. */
    public ByteArrayPool(long maxFreeBytes) {
        this.maxFreeBytes = maxFreeBytes;
    }

    /** Returns an array of exactly {@code length} bytes. */
    public byte[] acquire(int length) {
        byte[] array = pollFreeArray(length);
        return array != null ? array : new byte[length];
    }

    /** Returns an array of {@code minLength} rounded up by at most 1/8 or 256 bytes, so that similar lengths share arrays. */
    public byte[] acquireAtLeast(int minLength) {
        int step = Math.max(MIN_SIZE_CLASS_STEP, Integer.highestOneBit(minLength) / SIZE_CLASSES_PER_DOUBLING);
        long rounded = (long) Math.ceilDiv(minLength, step) * step;
        return acquire(rounded > Math.min(maxFreeBytes, Integer.MAX_VALUE) ? minLength : (int) rounded);
    }

    /** Takes ownership of {@code array}, which the caller must no longer use. It is dropped if the pool is full. */
    public synchronized void release(byte[] array) {
        FreeLists lists = freeLists.get();
        if (lists == null) {
            lists = new FreeLists();
            freeLists = new WeakReference<>(lists);
        }
        if (array.length == 0 || array.length > maxFreeBytes - lists.totalBytes) {
            return;
        }
        Deque<byte[]> list = lists.byLength.get(array.length);
        if (list == null) {
            list = new ArrayDeque<>();
            lists.byLength.put(array.length, list);
        }
        list.addFirst(array);
        lists.totalBytes += array.length;
    }

    private synchronized byte @Nullable [] pollFreeArray(int length) {
        FreeLists lists = freeLists.get();
        if (lists == null) {
            return null;
        }
        Deque<byte[]> list = lists.byLength.get(length);
        if (list == null || list.isEmpty()) {
            return null;
        }
        lists.totalBytes -= length;
        return list.pollFirst();
    }
}

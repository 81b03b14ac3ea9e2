package io.piececast.core.cache;

import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds the most recently used values strongly, within a budget. Each is held from its class loader and not from here, so
 * a finished job's loader can be collected together with its values. Thread-safe.
 */
public final class ValueCache {
    /** Added to each value's size, so that the budget bounds the number of entries too. */
    private static final int ENTRY_OVERHEAD_BYTES = 1024;

    private static final ClassValue<Set<Object>> VALUES_BY_LOADER = new ClassValue<>() {
        @Override
        protected Set<Object> computeValue(Class<?> type) {
            return ConcurrentHashMap.newKeySet();
        }
    };

    private record Entry(WeakReference<Object> value, WeakReference<Set<Object>> holder, long sizeBytes) {}

    private final long capacityBytes;

    /** In access order. */
    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    private long usedBytes;

    public ValueCache(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /**
     * Holds {@code value}, or marks it as used if it is held already.
     *
     * @param key held strongly, so it must not refer to {@code value} or {@code loader}
     */
    void hold(Object key, Object value, ClassLoader loader, long valueBytes) {
        long sizeBytes = valueBytes + ENTRY_OVERHEAD_BYTES;
        if (sizeBytes <= capacityBytes) {
            add(key, value, VALUES_BY_LOADER.get(getClassDefinedBy(loader)), sizeBytes);
        }
    }

    synchronized void release(Object key) {
        Entry entry = entries.remove(key);
        if (entry != null) {
            discard(entry);
        }
    }

    public synchronized void clear() {
        evictDownTo(0);
    }

    private synchronized void add(Object key, Object value, Set<Object> holder, long sizeBytes) {
        if (entries.get(key) == null) {
            evictDownTo(capacityBytes - sizeBytes);
            holder.add(value);
            entries.put(key, new Entry(new WeakReference<>(value), new WeakReference<>(holder), sizeBytes));
            usedBytes += sizeBytes;
        }
    }

    private void evictDownTo(long limitBytes) {
        for (Iterator<Entry> eldestFirst = entries.values().iterator(); usedBytes > limitBytes; ) {
            discard(eldestFirst.next());
            eldestFirst.remove();
        }
    }

    private void discard(Entry entry) {
        usedBytes -= entry.sizeBytes();
        Set<Object> holder = entry.holder().get();
        Object value = entry.value().get();
        if (holder != null && value != null) {
            holder.remove(value);
        }
    }

    private static Class<?> getClassDefinedBy(ClassLoader loader) {
        return loader == ValueCache.class.getClassLoader()
                ? ValueCache.class
                : Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, args) -> null)
                        .getClass();
    }
}

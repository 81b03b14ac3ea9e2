package io.piececast.core.serializer;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a flat value in order, and which of them may occur twice. A map gives alternating keys and values, and
 * a row is followed by what its fields refer to.
 */
final class ElementScan {
    /** Small enough to fit in the CPU cache, and large enough for many cache misses to overlap. */
    private static final int PAGE_SIZE = 512;

    private static final int FILTER_BITS_PER_ELEMENT = 32;

    /** Elements with their identity hashes. */
    @SuppressWarnings("ArrayRecordComponent") // Pages are never compared.
    record Page(@Nullable Object[] objects, int[] hashes) {}

    final List<Page> pages = new ArrayList<>();
    final RowWriterRegistry rows;

    /** The container's own size, in which an entry counts once. */
    final int size;

    /** Pairs of words, with a bit for each hash: whether it occurred, and whether it occurred twice. */
    private long[] hashFilter = {};

    private ElementScan(int size, long count) {
        this.size = size;
        this.rows = new RowWriterRegistry(count);
    }

    /** Returns nothing as soon as an element is neither a {@linkplain LeafTypes leaf} nor a row of leaves. */
    static Optional<ElementScan> of(Object root) throws IllegalAccessException {
        Collection<?> items = getItems(root);
        boolean isMap = root instanceof Map;
        int size = items.size();
        long remaining = size * (isMap ? 2L : 1);
        ElementScan elements = new ElementScan(size, remaining);
        for (Iterator<?> iterator = items.iterator(); remaining > 0; remaining -= PAGE_SIZE) {
            @Nullable Object[] page = new Object[(int) Math.min(PAGE_SIZE, remaining)];
            for (int i = 0; i < page.length; i++) {
                page[i] = iterator.next();
                if (isMap) {
                    Map.Entry<?, ?> entry = (Map.Entry<?, ?>) requireNonNull(page[i]);
                    page[i] = entry.getKey();
                    page[++i] = entry.getValue();
                }
            }
            @Nullable Object[] all = areLeaves(page) ? page : elements.expandRowFields(page);
            if (all == null) {
                return Optional.empty();
            }
            elements.addPage(all, remaining * all.length / page.length);
        }
        return size == 0 ? Optional.empty() : Optional.of(elements);
    }

    private static Collection<?> getItems(Object root) {
        if (root instanceof Map<?, ?> map) {
            return map.entrySet();
        }
        if (root instanceof Object[] array) {
            return Arrays.asList(array);
        }
        return root instanceof Collection<?> collection ? collection : List.of(root);
    }

    /** Returns true for every element that occurs twice, with a few percent of false positives. */
    boolean mayRepeat(int hash) {
        return (hashFilter[getWordIndex(hash) + 1] & 1L << hash) != 0;
    }

    private static boolean areLeaves(@Nullable Object[] page) {
        for (Object element : page) {
            if (!LeafTypes.isLeaf(element)) {
                return false;
            }
        }
        return true;
    }

    /** Returns null if the value is not flat. */
    private @Nullable Object @Nullable [] expandRowFields(@Nullable Object[] page) throws IllegalAccessException {
        List<@Nullable Object> all = new ArrayList<>(2 * page.length);
        for (Object element : page) {
            all.add(element);
            RowWriter row = element == null ? null : rows.findWriter(element);
            if (element == null || (row == null && LeafTypes.isLeaf(element))) {
                continue;
            }
            row = row != null ? row : rows.register(element.getClass());
            if (row == null) {
                return null;
            }
            for (int i = 0; i < row.getReferenceCount(); i++) {
                Object field = row.getReference(element, i);
                if (!LeafTypes.isLeaf(field)) {
                    return null;
                }
                all.add(field);
            }
        }
        return all.toArray();
    }

    /** {@code expectedCount} estimates the number of elements from this page on, and sizes the hash filter. */
    private void addPage(@Nullable Object[] page, long expectedCount) {
        if (pages.isEmpty()) {
            long wordCount = Long.highestOneBit(1 + expectedCount * FILTER_BITS_PER_ELEMENT / Long.SIZE);
            hashFilter = new long[2 * (int) Math.min(1 << 25, wordCount)];
        }
        int[] hashes = new int[page.length];
        for (int i = 0; i < page.length; i++) {
            hashes[i] = System.identityHashCode(page[i]);
        }
        for (int hash : hashes) {
            int word = getWordIndex(hash);
            hashFilter[word + 1] |= hashFilter[word] & 1L << hash;
            hashFilter[word] |= 1L << hash;
        }
        pages.add(new Page(page, hashes));
    }

    private int getWordIndex(int hash) {
        return hash >>> 5 & (hashFilter.length - 2);
    }
}

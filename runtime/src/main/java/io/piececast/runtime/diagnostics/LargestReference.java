package io.piececast.runtime.diagnostics;

import com.google.common.io.CountingOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * The captured variable or field that makes a value large.
 *
 * @param path from the value to that reference, on one line
 * @param size the serialized size of the referenced object, in bytes
 */
public record LargestReference(String path, long size) {
    private static final int MAX_DEPTH = 4;
    private static final long MIN_SHARE_DIVISOR = 2;

    /**
     * Returns the largest reference of {@code root}, followed while one reference accounts for more than half of its
     * owner's size. It serializes each candidate to measure it.
     *
     * @throws UncheckedIOException if {@code root} is not serializable
     */
    public static LargestReference of(Object root) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        LargestReference result = new LargestReference(ObjectDescriptions.describe(root), measureSize(root));
        Object owner = root;
        for (int depth = 0; depth < MAX_DEPTH; depth++) {
            seen.add(owner);
            ObjectReference largest = null;
            long largestSize = depth == 0 ? 0 : result.size / MIN_SHARE_DIVISOR;
            for (ObjectReference reference : ReferenceFinder.findNamed(owner)) {
                long size = seen.contains(reference.value()) ? 0 : measureSize(reference.value());
                if (size > largestSize) {
                    largest = reference;
                    largestSize = size;
                }
            }
            if (largest == null) {
                break;
            }
            result = new LargestReference(result.path + " -> " + largest.describe(), largestSize);
            owner = largest.value();
        }
        return result;
    }

    private static long measureSize(Object value) {
        CountingOutputStream counter = new CountingOutputStream(OutputStream.nullOutputStream());
        try (ObjectOutputStream out = new ObjectOutputStream(counter)) {
            out.writeObject(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return counter.getCount();
    }
}

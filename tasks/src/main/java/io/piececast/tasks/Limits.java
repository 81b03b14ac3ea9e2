package io.piececast.tasks;

import io.piececast.config.Units;

/**
 * A cluster's sizes, in serialized bytes.
 *
 * @param result the most that one action may bring to the driver, accumulator updates included; at most 1 GiB
 * @param closure a larger closure is broadcast, with a warning; at most 16 MiB
 */
public record Limits(long result, long closure) {
    /** Checks the ranges. */
    public Limits {
        requireWithin("result", result, JavaSerialization.MAX_BYTES);
        requireWithin("closure", closure, 16 << 20);
    }

    /** Returns 256 MiB for a result, or an eighth of this JVM's heap if that is less, and 256 KiB for a closure. */
    public static Limits defaults() {
        return new Limits(Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8), 256 << 10);
    }

    /** Returns a copy with the given result limit. */
    public Limits withResult(long bytes) {
        return new Limits(bytes, closure);
    }

    /** Returns a copy with the given closure limit. */
    public Limits withClosure(long bytes) {
        return new Limits(result, bytes);
    }

    private static void requireWithin(String name, long bytes, long maxBytes) {
        if (bytes < 1024 || bytes > maxBytes) {
            throw new IllegalArgumentException(
                    "The " + name + " limit is 1KiB to " + Units.formatSize(maxBytes) + ", not " + bytes + " bytes.");
        }
    }
}

package io.piececast.benchmarks;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The value that the origin's JVM, or Spark's driver, is to broadcast. */
public record PreparedPayload(Payload payload, Object built, long probe, long checksum) {
    private static volatile @Nullable PreparedPayload current;

    public static void prepare(Payload payload) {
        if (!isPrepared(payload)) {
            current = null;
            Object value = payload.build();
            current = new PreparedPayload(payload, value, payload.probe(value), payload.checksum(value));
        }
    }

    public static PreparedPayload get() {
        return requireNonNull(current);
    }

    public static void clear() {
        current = null;
    }

    /** Returns what to broadcast. Call it in the timed section. */
    public Object toBroadcastValue() {
        return payload.convert(built);
    }

    private static boolean isPrepared(Payload payload) {
        PreparedPayload prepared = current;
        return prepared != null && prepared.payload.equals(payload);
    }
}

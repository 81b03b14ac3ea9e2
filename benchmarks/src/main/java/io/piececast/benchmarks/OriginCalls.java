package io.piececast.benchmarks;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import java.io.Serializable;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** What runs in the JVM of Piececast's origin. */
public final class OriginCalls {
    /** What a receiver needs for a read, and when {@code broadcast()} began and returned. */
    public record PublishedValue(
            String token, Payload payload, long probe, long checksum, long startNanos, long endNanos)
            implements Serializable {
        /** Returns a publication that goes through the harness's code and none of the library's. */
        static PublishedValue createDryRun() {
            return new PublishedValue("", Payloads.KIB_1, 0, 0, 0, 0);
        }

        boolean isDryRun() {
            return token.isEmpty();
        }
    }

    private static final Deque<Broadcast<?>> LIVE_BROADCASTS = new ConcurrentLinkedDeque<>();

    private OriginCalls() {}

    static PublishedValue publish() {
        PreparedPayload source = PreparedPayload.get();
        BroadcastManager manager = ManagerProbe.getManager();
        long startNanos = System.nanoTime();
        Broadcast<?> broadcast = source.payload().publish(manager, source.toBroadcastValue());
        long endNanos = System.nanoTime();
        LIVE_BROADCASTS.add(broadcast);
        return new PublishedValue(
                broadcast.token(), source.payload(), source.probe(), source.checksum(), startNanos, endNanos);
    }

    static long getWireBytes() {
        return ManagerProbe.getManager().broadcasts().stream()
                .filter(info -> info.id().number() == LIVE_BROADCASTS.getLast().id())
                .findFirst()
                .orElseThrow()
                .wireSize();
    }

    static void destroy() {
        LIVE_BROADCASTS.forEach(broadcast -> broadcast.destroy(true));
        LIVE_BROADCASTS.clear();
    }
}

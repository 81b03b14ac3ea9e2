package io.piececast.benchmarks;

import static java.util.Objects.requireNonNull;

import io.piececast.Broadcast;
import io.piececast.FetchException;
import java.io.Serializable;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What runs in the JVM of one of Piececast's receivers. */
public final class ReceiverCalls {
    /** The time and message of a failed read, and whether the next call started a new fetch. */
    record ReadFailure(long failureNanos, String message, boolean retries) implements Serializable {}

    private static volatile @Nullable Broadcast<Object> lastBroadcast;

    private ReceiverCalls() {}

    static Transfer.TimedRead read(OriginCalls.PublishedValue publication) {
        Supplier<Object> value = () -> {
            Broadcast<Object> broadcast = ManagerProbe.getManager().resolve(publication.token());
            lastBroadcast = broadcast;
            return broadcast.value();
        };
        return publication.isDryRun()
                ? new Transfer.TimedRead(0, 0)
                : Transfer.TimedRead.of(publication.payload(), publication.probe(), value);
    }

    static ReadFailure readExpectingFailure(OriginCalls.PublishedValue publication) {
        try {
            read(publication);
        } catch (FetchException first) {
            long failureNanos = System.nanoTime();
            boolean retries = requireNonNull(lastBroadcast)
                    .valueAsync()
                    .handle((value, second) -> second != first && (second == null || second.getCause() != first))
                    .completeOnTimeout(true, 1, TimeUnit.SECONDS)
                    .join();
            return new ReadFailure(failureNanos, String.valueOf(first.getMessage()), retries);
        }
        throw new IllegalStateException("The value arrived, so the origin was killed too late");
    }

    /** Returns the value that was read last. */
    public static Object getValue() {
        return requireNonNull(lastBroadcast).value();
    }

    /** Verifies the checksum of the value that was read last. */
    static void verify(Payload payload, long checksum) {
        if (payload.checksum(getValue()) != checksum) {
            throw new IllegalStateException("A receiver holds a wrong value");
        }
    }

    static void releaseBroadcast() {
        lastBroadcast = null;
    }
}

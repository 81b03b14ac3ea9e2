package io.piececast.benchmarks;

import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/** When one broadcast's steps happened, by {@link System#nanoTime}, which is one clock for a machine's JVMs. */
public record Transfer(long startNanos, long publishedNanos, List<TimedRead> reads) implements Serializable {
    /** One receiver's verified read. */
    public record TimedRead(long startNanos, long endNanos) implements Serializable {
        /** Gets a value and probes it. */
        public static TimedRead of(Payload payload, long expected, Supplier<Object> value) {
            long startNanos = System.nanoTime();
            long probe = payload.probe(value.get());
            long endNanos = System.nanoTime();
            if (probe != expected) {
                throw new IllegalStateException("A receiver read a wrong value");
            }
            return new TimedRead(startNanos, endNanos);
        }

        public double getSeconds() {
            return (endNanos - startNanos) / 1e9;
        }
    }

    public double getSeconds() {
        return (reads.stream().mapToLong(TimedRead::endNanos).max().orElseThrow() - startNanos) / 1e9;
    }

    public double getBroadcastSeconds() {
        return (publishedNanos - startNanos) / 1e9;
    }

    public double getSlowestReadSeconds() {
        return reads.stream().mapToDouble(TimedRead::getSeconds).max().orElseThrow();
    }
}

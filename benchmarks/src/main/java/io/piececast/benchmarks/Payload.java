package io.piececast.benchmarks;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import java.io.Serializable;

/**
 * A recipe for a value, which is the same on every run and for every contender. The recipe is sent between JVMs, and an
 * origin keeps its value for as long as it is asked for an equal recipe. {@link Payloads} has the common ones.
 */
public interface Payload extends Serializable {
    /** Builds the origin's input. Not timed. */
    Object build();

    /** Converts the result of {@link #build} into the value to broadcast. Timed. */
    default Object convert(Object built) {
        return built;
    }

    /** Broadcasts what {@link #convert} returned through Piececast. Timed. */
    default Broadcast<?> publish(BroadcastManager manager, Object value) {
        return manager.broadcast(value);
    }

    /** Digests the size and a few entries of a built or received value. This is the timed read. */
    long probe(Object value);

    /** Digests all of a built or received value. Not timed. */
    long checksum(Object value);
}

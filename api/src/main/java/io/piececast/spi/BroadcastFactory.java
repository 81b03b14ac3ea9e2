package io.piececast.spi;

import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.BroadcastInfo;
import io.piececast.Counter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Distributes values from their origin to other JVMs. The manager implements ids, handles and tokens; a factory handles
 * bytes, caching and lifecycle. Safe to call from any thread. Failures are {@link BroadcastException}s.
 *
 * <p>A {@link Locator} may come from this factory, or from one of the same name in any manager.
 */
public interface BroadcastFactory extends AutoCloseable {
    /**
     * Takes a snapshot of {@code value} and keeps no reference to it. If this throws, no resource remains allocated.
     *
     * @param callSite where the user called {@code broadcast()}
     * @return what a receiver needs to find the value, at most {@link Locator#MAX_DETAILS} bytes
     */
    byte[] publish(BroadcastId id, @Nullable Object value, String callSite);

    /**
     * As {@link #publish}, but returns empty and leaves no broadcast if the value has fewer than {@code minBytes} before
     * compression. The default publishes the value, and destroys it if {@link #findInfo} reports a smaller size.
     */
    default Optional<byte[]> publishIfAtLeast(long minBytes, BroadcastId id, @Nullable Object value, String callSite) {
        byte[] details = publish(id, value, callSite);
        if (minBytes > 0 && findInfo(id).filter(info -> info.size() < minBytes).isPresent()) {
            destroy(new Locator(id, details), false, callSite);
            return Optional.empty();
        }
        return Optional.of(details);
    }

    /**
     * As {@link #publish}, for a version of a feed or a change to one. A factory with deltas by content pins the bytes in
     * the details, and shares storage with {@code previous}.
     *
     * @param value a user's value; or, only if this factory returns such streams itself, a {@link RetainedStream} of any
     *     source, whose bytes are published as they are
     * @param previous an earlier version of the same feed, <b>borrowed</b> during the call
     */
    default byte[] publishVersion(BroadcastId id, Object value, String callSite, @Nullable RetainedStream previous) {
        return publish(id, value, callSite);
    }

    /**
     * Serves {@code value} under a locator from an earlier run of this manager, if that pins exactly its bytes and this
     * manager's addresses. Otherwise it returns false, and has served nothing.
     */
    default boolean republish(Locator earlier, Object value, String callSite) {
        return false;
    }

    /** Returns the cell for one handle, without fetching anything. */
    ValueCell open(Locator locator);

    /**
     * As {@link #open}, for a version of a feed. A factory with deltas by content fetches only what {@code previous} lacks.
     *
     * @param previous an earlier version of the same feed. If it fails during a load, the rest is fetched.
     */
    default ValueCell openVersion(Locator locator, @Nullable StreamView previous) {
        return open(locator);
    }

    /**
     * Returns the stream of a result of {@link #publishVersion} that this factory has published or has just loaded, which
     * the caller closes. Empty if the factory keeps no such streams, or no longer has this one.
     */
    default Optional<RetainedStream> retainStream(Locator locator) {
        return Optional.empty();
    }

    /** Returns false if this factory knows that the broadcast has ended. Does not block or use the network. */
    boolean isValid(Locator locator);

    /**
     * Drops the receivers' copies; they fetch again on next use.
     *
     * @param blocking whether to wait, for a bounded time, until the live receivers have done so
     * @throws BroadcastDestroyedException if the broadcast is known to have ended
     */
    void unpersist(Locator locator, boolean blocking);

    /**
     * Drops every copy. Later loads fail with a {@link BroadcastDestroyedException} that gives {@code callSite}.
     *
     * @param blocking whether to wait, for a bounded time, until the live receivers have done so
     * @throws BroadcastDestroyedException if the broadcast is known to have ended
     */
    void destroy(Locator locator, boolean blocking, String callSite);

    /** Returns the broadcasts that this factory has published or holds. */
    default List<BroadcastInfo> broadcasts() {
        return List.of();
    }

    /** Returns the entry of {@link #broadcasts()} with this id. The default searches that list. */
    default Optional<BroadcastInfo> findInfo(BroadcastId id) {
        return broadcasts().stream().filter(info -> info.id().equals(id)).findFirst();
    }

    /** Returns the counters that this factory keeps. The manager adds them to those of its other factories. */
    default Map<Counter, Long> counters() {
        return Map.of();
    }

    /** Destroys what this factory published, fails the loads in progress and ends its threads. Idempotent. */
    @Override
    void close();
}

package io.piececast.feed.subscriber;

import io.piececast.BroadcastException;
import io.piececast.FeedPin;
import io.piececast.FeedStatus;
import io.piececast.runtime.plugin.FeedReference;
import java.lang.ref.Reference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One handle's reference to a {@link FeedView}. Reads take no lock once the view has a version. */
final class DefaultFeedReference implements FeedReference {
    private final FeedSubscriber subscriber;
    private final VersionWaiter waiter;
    private final FeedView view;
    private final Duration stallTimeout;

    DefaultFeedReference(FeedSubscriber subscriber, VersionWaiter waiter, FeedView view, Duration stallTimeout) {
        this.subscriber = subscriber;
        this.waiter = waiter;
        this.view = view;
        this.stallTimeout = stallTimeout;
    }

    @Override
    public Object value() {
        while (true) {
            ViewVersion version = awaitCurrentVersion();
            ThreadHolds holds = view.getThreadHolds();
            Object value = holds == null ? version.tryReadWithoutPin() : holds.tryHold(version);
            if (value != null) {
                return value;
            }
        }
    }

    @Override
    public FeedPin<?> pin() {
        while (true) {
            FeedPin<?> pin = awaitCurrentVersion().tryPin();
            if (pin != null) {
                return pin;
            }
        }
    }

    @Override
    public void await(long version, @Nullable Duration timeout) {
        long minVersion = Math.max(1, version);
        if (view.getVersion() >= minVersion) {
            return;
        }
        if (timeout == null) {
            awaitVersion(minVersion, WaitPolicy.WHILE_DISCONNECTED, stallTimeout);
        } else {
            awaitVersion(minVersion, WaitPolicy.ALWAYS, timeout);
        }
    }

    @Override
    public FeedStatus status() {
        return subscriber.getStatus(view);
    }

    @Override
    public void close() {
        subscriber.closeReference(view, this);
    }

    /** The result may be replaced and freed at any time, in which case the caller retries. */
    private ViewVersion awaitCurrentVersion() {
        ViewVersion version = view.getCurrent();
        while (version == null) {
            awaitVersion(1, WaitPolicy.UNLESS_LOADING, stallTimeout);
            version = view.getCurrent();
        }
        return version;
    }

    private void awaitVersion(long version, WaitPolicy policy, Duration timeout) {
        try {
            waiter.awaitVersion(view, version, policy, timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BroadcastException("Interrupted while waiting for a version of a feed.", e);
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}

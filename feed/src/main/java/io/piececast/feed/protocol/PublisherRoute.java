package io.piececast.feed.protocol;

import io.piececast.runtime.net.ProtocolLock;
import io.piececast.runtime.net.Reconnector;

/**
 * How a subscriber reaches a feed's publisher.
 *
 * @param router on the network of the descriptor's transport
 */
public record PublisherRoute(FeedRouter router, FeedDescriptor descriptor, Reconnector.AddressSource addresses) {
    public ProtocolLock getLock() {
        return router.getNetwork().lock();
    }
}

package io.piececast.feed.protocol;

import io.piececast.spi.support.RefCounted;

/**
 * Serves the broadcasts of a chain while it is the latest or a subscriber fetches it. The constructor and the last
 * release may block, so neither may run under the protocol lock.
 */
final class ChainLease extends RefCounted {
    private final DeltaChain chain;

    ChainLease(DeltaChain chain) {
        this.chain = chain;
        chain.forEachBroadcast(FeedBroadcast::startServing);
    }

    DeltaChain getChain() {
        return chain;
    }

    @Override
    protected void free() {
        chain.forEachBroadcast(FeedBroadcast::stopServing);
    }
}

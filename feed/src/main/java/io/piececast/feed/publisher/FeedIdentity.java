package io.piececast.feed.publisher;

import io.piececast.feed.protocol.FeedDescriptor;

/** What identifies a feed to users and on the network. */
record FeedIdentity(String name, String token, FeedDescriptor descriptor) {
    /** Omits the token, which is a secret. */
    @Override
    public String toString() {
        return "Feed(" + name + ")";
    }
}

package io.piececast;

import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * A reader as the publisher sees it.
 *
 * @param address the remote address of its connection
 * @param version the version that it has in use, or 0
 * @param lastError why it could not fetch or set up a newer one
 */
public record FeedFollower(InetSocketAddress address, long version, Optional<String> lastError) {}

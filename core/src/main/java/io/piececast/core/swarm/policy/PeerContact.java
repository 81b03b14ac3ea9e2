package io.piececast.core.swarm.policy;

import java.net.InetSocketAddress;
import java.util.UUID;

/** A receiver's manager id, and the address at which it listens for peers. */
public record PeerContact(UUID nodeId, InetSocketAddress address) {}

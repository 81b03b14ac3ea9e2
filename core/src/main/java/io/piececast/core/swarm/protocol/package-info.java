/**
 * The swarm's state machines. They are given their clock, randomness, network and store, and are guarded by the network's
 * {@link io.piececast.runtime.net.ProtocolLock}. Under it they never block, start a thread or call the store.
 */
@NullMarked
package io.piececast.core.swarm.protocol;

import org.jspecify.annotations.NullMarked;

/**
 * The feed protocol, as state machines on a {@link io.piececast.runtime.net.Network}. They are guarded by its lock, take
 * their time from it, and never block, do I/O or call user code, so the simulation runs them unchanged.
 */
@NullMarked
package io.piececast.feed.protocol;

import org.jspecify.annotations.NullMarked;

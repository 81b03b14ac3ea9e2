/**
 * The swarm's decisions: which piece to request or push, from or to whom, and how many at once. These classes send
 * nothing and are not thread-safe. Times are in nanoseconds, on the caller's clock.
 */
@NullMarked
package io.piececast.core.swarm.policy;

import org.jspecify.annotations.NullMarked;

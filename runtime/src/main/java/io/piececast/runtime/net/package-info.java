/** The authenticated connection layer that the swarm and feeds share. */
@NullMarked
package io.piececast.runtime.net;

import org.jspecify.annotations.NullMarked;

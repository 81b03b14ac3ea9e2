/** Broadcast variables for any JVM. Start at {@link io.piececast.BroadcastManager}. */
@NullMarked
package io.piececast;

import org.jspecify.annotations.NullMarked;

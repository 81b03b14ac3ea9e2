/** A side input for Flink 2.x that follows a feed. Start at {@link io.piececast.flink.SideInput}. */
@NullMarked
package io.piececast.flink;

import org.jspecify.annotations.NullMarked;

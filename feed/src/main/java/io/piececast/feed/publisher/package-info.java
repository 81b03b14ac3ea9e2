/** Turns published values and changes into broadcasts, and keeps the history for diffs and rollbacks. */
@NullMarked
package io.piececast.feed.publisher;

import org.jspecify.annotations.NullMarked;

/** Durable values: cut by content, pinned by hashes, and built from the chunks that a receiver has already. */
@NullMarked
package io.piececast.core.content;

import org.jspecify.annotations.NullMarked;

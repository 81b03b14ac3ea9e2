/** The {@code offheap} store: blocks off the heap within a budget, and on disk beyond it. */
@NullMarked
package io.piececast.storage.offheap;

import org.jspecify.annotations.NullMarked;

/** Decoded values and unpacked files: one load for each broadcast and class loader, and how long they are kept. */
@NullMarked
package io.piececast.core.cache;

import org.jspecify.annotations.NullMarked;

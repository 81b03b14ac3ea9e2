/** {@link io.piececast.table.BroadcastTable}, an immutable map that receivers read in place with no decoding. */
@NullMarked
package io.piececast.table;

import org.jspecify.annotations.NullMarked;

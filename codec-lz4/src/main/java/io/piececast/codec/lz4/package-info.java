/** The {@code lz4} codec, which is the default: fast enough for any link. */
@NullMarked
package io.piececast.codec.lz4;

import org.jspecify.annotations.NullMarked;

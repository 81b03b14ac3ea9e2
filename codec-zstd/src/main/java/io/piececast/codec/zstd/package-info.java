/** The {@code zstd} codec: fewer bytes than {@code lz4} for more processor time, which suits slow links. */
@NullMarked
package io.piececast.codec.zstd;

import org.jspecify.annotations.NullMarked;

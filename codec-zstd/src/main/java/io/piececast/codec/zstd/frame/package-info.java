/**
 * Zstandard frames (RFC 8878) on byte arrays, with neither native code nor {@code sun.misc.Unsafe}. Aircompressor, the
 * usual Java implementation, needs {@code Unsafe} in 3.17 too, so a JVM warns of it or fails to run it.
 */
@NullMarked
package io.piececast.codec.zstd.frame;

import org.jspecify.annotations.NullMarked;

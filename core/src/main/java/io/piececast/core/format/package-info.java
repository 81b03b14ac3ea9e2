/** The {@code array} and {@code object} formats, the codec {@code none}, and the binary encoding of arrays. */
@NullMarked
package io.piececast.core.format;

import org.jspecify.annotations.NullMarked;

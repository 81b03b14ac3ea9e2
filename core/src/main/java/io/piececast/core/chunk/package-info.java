/** Splits a value into pieces, and compresses, encrypts, stores and reads them. */
@NullMarked
package io.piececast.core.chunk;

import org.jspecify.annotations.NullMarked;

/** Helpers that several plugins need. */
@NullMarked
package io.piececast.spi.support;

import org.jspecify.annotations.NullMarked;

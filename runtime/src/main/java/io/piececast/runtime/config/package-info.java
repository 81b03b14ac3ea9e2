/** Reads and validates settings. */
@NullMarked
package io.piececast.runtime.config;

import org.jspecify.annotations.NullMarked;

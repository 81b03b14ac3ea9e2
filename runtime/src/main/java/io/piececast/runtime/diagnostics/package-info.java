/** Explains a value's serialized form: the paths to a non-serializable object and to the largest one. */
@NullMarked
package io.piececast.runtime.diagnostics;

import org.jspecify.annotations.NullMarked;

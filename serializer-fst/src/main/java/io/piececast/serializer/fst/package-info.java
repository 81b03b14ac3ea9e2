/** The {@code fst} serializer: FST for the values that it copies exactly, and {@code java} for the rest. */
@NullMarked
package io.piececast.serializer.fst;

import org.jspecify.annotations.NullMarked;

/** The {@code fory} serializer: Apache Fory for the values that it copies exactly, and {@code java} for the rest. */
@NullMarked
package io.piececast.serializer.fory;

import org.jspecify.annotations.NullMarked;

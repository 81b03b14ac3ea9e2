/** Runs user code without a deadlock or a stack overflow. */
@NullMarked
package io.piececast.runtime.concurrent;

import org.jspecify.annotations.NullMarked;

/** Closures and accumulators on worker JVMs. Each example runs on any {@code Cluster}. */
@NullMarked
package io.piececast.examples.tasks;

import org.jspecify.annotations.NullMarked;

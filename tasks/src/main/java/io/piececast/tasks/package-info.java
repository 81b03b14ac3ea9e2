/** Closures and accumulators, run on worker JVMs. Start at {@link io.piececast.tasks.Cluster}. */
@NullMarked
package io.piececast.tasks;

import org.jspecify.annotations.NullMarked;

/** Times Piececast compared with stock Spark, on real JVMs. Start at {@link io.piececast.benchmarks.Bench}. */
@NullMarked
package io.piececast.benchmarks;

import org.jspecify.annotations.NullMarked;

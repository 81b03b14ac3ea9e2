/** Makes Spark broadcast through Piececast: see {@link io.piececast.spark.PiececastPlugin}. */
@NullMarked
package io.piececast.spark;

import org.jspecify.annotations.NullMarked;

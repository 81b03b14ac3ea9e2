/** A local cluster's tasks compared with those of Spark's {@code local-cluster}. */
@NullMarked
package io.piececast.benchmarks.tasks;

import org.jspecify.annotations.NullMarked;

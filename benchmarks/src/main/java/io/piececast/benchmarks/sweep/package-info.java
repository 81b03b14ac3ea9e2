/** Every kind of value, size, link and interface compared with stock Spark, one axis at a time. */
@NullMarked
package io.piececast.benchmarks.sweep;

import org.jspecify.annotations.NullMarked;

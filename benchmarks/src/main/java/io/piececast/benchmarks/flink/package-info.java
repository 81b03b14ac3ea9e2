/** A side input compared with Flink's broadcast state. */
@NullMarked
package io.piececast.benchmarks.flink;

import org.jspecify.annotations.NullMarked;

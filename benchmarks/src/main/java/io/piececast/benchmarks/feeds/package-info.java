/** Benchmarks of feeds. */
@NullMarked
package io.piececast.benchmarks.feeds;

import org.jspecify.annotations.NullMarked;

/** Tables compared with Spark's maps, and their lookups compared with HashMap, fastutil and Sparkey. */
@NullMarked
package io.piececast.benchmarks.tables;

import org.jspecify.annotations.NullMarked;

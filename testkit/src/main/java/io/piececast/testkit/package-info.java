/** One contract suite for each SPI. Extend a suite and return your provider, and JUnit runs its tests on your plugin. */
@NullMarked
package io.piececast.testkit;

import org.jspecify.annotations.NullMarked;

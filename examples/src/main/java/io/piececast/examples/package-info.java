/** Short programs that broadcast a value to other JVMs of this machine. */
@NullMarked
package io.piececast.examples;

import org.jspecify.annotations.NullMarked;

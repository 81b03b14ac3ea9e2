/** A codec, a store, a transport and a factory, each written to be read and each passing its contract suite. */
@NullMarked
package io.piececast.examples.plugins;

import org.jspecify.annotations.NullMarked;

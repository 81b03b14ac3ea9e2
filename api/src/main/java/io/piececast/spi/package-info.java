/** What a plugin implements. Each kind of plugin is found through its {@link io.piececast.spi.Provider}. */
@NullMarked
package io.piececast.spi;

import org.jspecify.annotations.NullMarked;

/** The manager, and the state behind the handles of the api. */
@NullMarked
package io.piececast.runtime.manager;

import org.jspecify.annotations.NullMarked;

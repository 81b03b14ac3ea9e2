/** Discovers, creates and closes a manager's plugins. */
@NullMarked
package io.piececast.runtime.plugin;

import org.jspecify.annotations.NullMarked;

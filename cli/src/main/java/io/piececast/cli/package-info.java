/** The {@code piececast} command. Nothing here is API. */
@NullMarked
package io.piececast.cli;

import org.jspecify.annotations.NullMarked;

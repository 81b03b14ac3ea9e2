/** The directory in which a manager keeps what must survive a restart. */
@NullMarked
package io.piececast.runtime.state;

import org.jspecify.annotations.NullMarked;

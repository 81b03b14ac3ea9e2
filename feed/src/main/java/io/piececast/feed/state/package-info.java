/** A feed's versions in the state directory, in one layout for publishers and subscribers. */
@NullMarked
package io.piececast.feed.state;

import org.jspecify.annotations.NullMarked;

/** Loads the offered versions, runs set-up functions, and frees each replaced version after its last user. */
@NullMarked
package io.piececast.feed.subscriber;

import org.jspecify.annotations.NullMarked;

/** The {@code java} serializer: JDK serialization, with a faster encoding of flat values that gives the same copy. */
@NullMarked
package io.piececast.core.serializer;

import org.jspecify.annotations.NullMarked;

/** The cipher for pieces, from the system's libcrypto or from the JDK, and the MAC for control messages. */
@NullMarked
package io.piececast.runtime.crypto;

import org.jspecify.annotations.NullMarked;

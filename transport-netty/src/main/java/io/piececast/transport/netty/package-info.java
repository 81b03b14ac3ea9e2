/** The {@code netty} transport: length-prefixed frames over TCP. */
@NullMarked
package io.piececast.transport.netty;

import org.jspecify.annotations.NullMarked;

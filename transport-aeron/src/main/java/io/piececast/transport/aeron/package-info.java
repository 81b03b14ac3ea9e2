/** The {@code aeron} transport: frames over UDP, on an embedded or an external Aeron media driver. */
@NullMarked
package io.piececast.transport.aeron;

import org.jspecify.annotations.NullMarked;

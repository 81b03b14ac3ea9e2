package io.piececast;

import java.io.Serializable;

/**
 * Marks a type that can never be sent to another JVM. A value that is or holds one is rejected, with the path to it and
 * its advice. A type that implements this must not be {@link Serializable}.
 */
public interface NonBroadcastable {
    /** Returns what to send instead, as one sentence. */
    String broadcastAdvice();
}

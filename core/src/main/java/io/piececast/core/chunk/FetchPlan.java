package io.piececast.core.chunk;

import java.util.BitSet;

/**
 * One step of a fetch.
 *
 * @param present the pieces that are not to be fetched, which the receiver of the plan owns
 * @param reusedBytes how many of the value's bytes come from other local data
 */
public record FetchPlan(Kind kind, BitSet present, long reusedBytes) {
    public enum Kind {
        /** Parts of a durable value's index, from the origin. Another step follows. */
        INDEX,
        /** The value's pieces, from the swarm. */
        CONTENT
    }

    public boolean isContent() {
        return kind == Kind.CONTENT;
    }
}

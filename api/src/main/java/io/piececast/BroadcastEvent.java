package io.piececast;

/**
 * Something that happened to a broadcast in one manager.
 *
 * @param id which broadcast
 * @param type what happened
 * @param detail a few words for a log; may be empty
 */
public record BroadcastEvent(BroadcastId id, Type type, String detail) {
    /** The event types. Later versions may add more. */
    public enum Type {
        PUBLISHED,
        FETCH_STARTED,
        FETCH_FINISHED,
        FETCH_FAILED,
        /**
         * A receiver has read the value, and no other receiver is requesting its pieces. It can exit without slowing
         * them.
         */
        SETTLED,
        PIECE_DAMAGED,
        /** The pieces were removed to free space, or because their origin was unreachable for too long. */
        EVICTED,
        UNPERSISTED,
        DESTROYED
    }
}

package io.piececast;

/**
 * A broadcast that a manager has published, or holds a copy of.
 *
 * @param id which broadcast
 * @param origin whether this manager published it
 * @param size bytes before compression
 * @param wireSize bytes that one receiver fetches
 * @param pieces how many pieces it is split into
 * @param receivers the managers that hold or are fetching a copy; known only at the origin, and 0 elsewhere
 * @param finished how many times a receiver has completed the fetch; known only at the origin, and 0 elsewhere
 * @param createdAt the call site of {@code broadcast()}; known only at the origin, and empty elsewhere
 */
public record BroadcastInfo(
        BroadcastId id,
        boolean origin,
        long size,
        long wireSize,
        int pieces,
        int receivers,
        int finished,
        String createdAt) {}

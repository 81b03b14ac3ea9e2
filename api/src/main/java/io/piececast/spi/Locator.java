package io.piececast.spi;

import io.piececast.BroadcastId;

/** Identifies a broadcast to a {@link BroadcastFactory}: its id, and the factory's own details. Immutable. */
public final class Locator {
    /** The maximum length of the details in bytes, which keeps a serialized handle under 1 KiB. */
    public static final int MAX_DETAILS = 600;

    private final BroadcastId id;
    private final byte[] details;

    /** Copies {@code details}, and throws {@link IllegalArgumentException} if they exceed {@link #MAX_DETAILS}. */
    public Locator(BroadcastId id, byte[] details) {
        if (details.length > MAX_DETAILS) {
            throw new IllegalArgumentException(
                    "details has " + details.length + " bytes, and the maximum is " + MAX_DETAILS);
        }
        this.id = id;
        this.details = details.clone();
    }

    /** Returns the broadcast's id. */
    public BroadcastId id() {
        return id;
    }

    /** Returns a copy of what {@link BroadcastFactory#publish} returned. It may hold secrets. */
    public byte[] details() {
        return details.clone();
    }

    @Override
    public String toString() {
        return id.toString();
    }
}

package io.piececast.transport.aeron;

/**
 * The type of a fragment. It is sent with a 56-bit value in the reserved field of Aeron's header, so it adds no bytes.
 * The order of the constants is part of the wire format.
 */
enum FragmentType {
    UNKNOWN,
    /** The initiator's first fragment. The value is a token, with the reply port in the low 16 bits. */
    HELLO,
    /** The listener's first fragment. The value is the initiator's token. */
    WELCOME,
    /** The first fragment of a frame. The value is the frame's size. */
    FRAME,
    /** A later fragment of a frame. */
    CONTINUATION,
    /** Terminates the stream gracefully. Each side sends this or {@link #ABORT} once. */
    CLOSE,
    /** Terminates the stream after a failure. */
    ABORT;

    static final int VALUE_BITS = 56;

    private static final FragmentType[] TYPES = values();

    @SuppressWarnings("EnumOrdinal")
    long encode(long value) {
        return ((long) ordinal() << VALUE_BITS) | value;
    }

    static FragmentType of(long reservedValue) {
        int index = (int) (reservedValue >>> VALUE_BITS);
        return index < TYPES.length ? TYPES[index] : UNKNOWN;
    }

    static long decodeValue(long reservedValue) {
        return reservedValue & ((1L << VALUE_BITS) - 1);
    }
}

package io.piececast.table;

/** An entry's address is its byte offset in its layer's image, or in a log. */
final class Address {
    static final long NONE = -1;
    static final int BITS = 48;

    private Address() {}
}

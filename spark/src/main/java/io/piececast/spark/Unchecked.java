package io.piececast.spark;

/** Throws checked exceptions through Spark's Scala interfaces, which declare none. */
final class Unchecked {
    private Unchecked() {}

    /** Never returns. */
    @SuppressWarnings("unchecked")
    static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
        throw (E) failure;
    }
}

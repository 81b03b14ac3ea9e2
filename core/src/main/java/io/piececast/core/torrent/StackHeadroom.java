package io.piececast.core.torrent;

/**
 * Makes a deep recursion overflow in the serializer, and not halfway through an update of the store or a thread pool,
 * whose state the retry on a larger stack needs intact. It runs before each piece is handed over.
 */
enum StackHeadroom implements Runnable {
    /** Throws {@link StackOverflowError} if the current thread's stack is almost full. */
    CHECK,
    NO_CHECK;

    /** At 16 bytes or more each, this exceeds what handing over one piece takes. */
    private static final int FRAME_COUNT = 1024;

    @Override
    public void run() {
        var _ = recurse(this == CHECK ? FRAME_COUNT : 0);
    }

    private static int recurse(int depth) {
        return depth == 0 ? 0 : recurse(depth - 1) + 1;
    }
}

package io.piececast.codec.zstd;

import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Native contexts, which are costly to create and serve one thread at a time. The pool grows to the peak concurrency. */
final class ContextPool<C> {
    interface ContextFunction<C, X extends Exception> {
        int run(C context) throws X;
    }

    private final Deque<C> idle = new ConcurrentLinkedDeque<>();
    private final Supplier<C> create;
    private final Consumer<C> free;
    private volatile boolean closed;

    ContextPool(Supplier<C> create, Consumer<C> free) {
        this.create = create;
        this.free = free;
    }

    <X extends Exception> int use(ContextFunction<C, X> function) throws X {
        C context = Objects.requireNonNullElseGet(idle.pollFirst(), create);
        try {
            return function.run(context);
        } finally {
            idle.addFirst(context);
            if (closed) {
                close();
            }
        }
    }

    /** Frees the idle contexts now, and each of the others when its function returns. */
    void close() {
        closed = true;
        for (C context = idle.pollFirst(); context != null; context = idle.pollFirst()) {
            free.accept(context);
        }
    }
}

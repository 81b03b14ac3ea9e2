package io.piececast.runtime.manager;

import java.lang.ref.WeakReference;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/** Finds the class loader under which a handle's value is decoded. */
final class CallerClassLoader {
    private CallerClassLoader() {}

    /**
     * Returns the loader that a new handle stores: the context loader or, in the common pool, {@code managerLoader} if
     * that delegates to it.
     */
    static WeakReference<ClassLoader> capture(@Nullable ClassLoader managerLoader) {
        ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
        return new WeakReference<>(
                isInCommonPool() && delegatesTo(managerLoader, contextLoader) ? managerLoader : contextLoader);
    }

    /** Returns the context loader. Threads of the common pool do not have the job's loader, so they use {@code captured}. */
    static ClassLoader resolve(@Nullable WeakReference<ClassLoader> captured) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        if (loader == null || isInCommonPool()) {
            ClassLoader capturedLoader = captured == null ? null : captured.get();
            loader = capturedLoader != null ? capturedLoader : loader;
        }
        return loader != null ? loader : CallerClassLoader.class.getClassLoader();
    }

    /** Returns whether {@code ancestor} is {@code loader} or one of its parents, and false if either is null. */
    static boolean delegatesTo(@Nullable ClassLoader loader, @Nullable ClassLoader ancestor) {
        for (ClassLoader current = loader; current != null; current = current.getParent()) {
            if (current == ancestor) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInCommonPool() {
        return Thread.currentThread() instanceof ForkJoinWorkerThread worker
                && worker.getPool() == ForkJoinPool.commonPool();
    }
}

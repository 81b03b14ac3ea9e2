package io.piececast.spi;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Creates named daemon threads that inherit neither the context class loader nor the thread-locals of their creator. */
public final class DaemonThreads implements ThreadFactory {
    private final String namePrefix;
    private final long stackSizeBytes;
    private final AtomicInteger nextThreadNumber = new AtomicInteger();

    /** Threads are named {@code piececast-<role>-<number>}. */
    public DaemonThreads(String role) {
        this(role, 0);
    }

    /** As {@link #DaemonThreads(String)}, with a stack size in bytes. */
    public DaemonThreads(String role, long stackSizeBytes) {
        this.namePrefix = formatPrefix(role);
        this.stackSizeBytes = stackSizeBytes;
    }

    /**
     * Returns a factory of virtual threads, named and isolated as this class's platform threads are. Use it for tasks
     * that only wait: a task that computes occupies a carrier that the whole JVM shares, and an interrupt closes the
     * socket that a virtual thread is blocked on. The first such thread of a JVM starts its virtual-thread scheduler.
     */
    public static ThreadFactory ofVirtual(String role) {
        ThreadFactory factory = Thread.ofVirtual()
                .name(formatPrefix(role), 0)
                .inheritInheritableThreadLocals(false)
                .factory();
        return task -> withOwnLoader(factory.newThread(task));
    }

    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(null, task, namePrefix + nextThreadNumber.getAndIncrement(), stackSizeBytes, false);
        thread.setDaemon(true);
        return withOwnLoader(thread);
    }

    private static String formatPrefix(String role) {
        return "piececast-" + role + "-";
    }

    private static Thread withOwnLoader(Thread thread) {
        thread.setContextClassLoader(DaemonThreads.class.getClassLoader());
        return thread;
    }
}

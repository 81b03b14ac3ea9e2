package io.piececast.runtime.concurrent;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;

/**
 * Detects when the current thread must not wait for a library thread that runs user code, because it holds a lock that
 * the code needs: a monitor, an ownable synchronizer, or a class's initialization lock (JLS 12.4.2).
 */
public final class CallerLocks {
    /** The interval at which a waiting thread repeats its check. */
    public static final long CHECK_INTERVAL_MILLIS = 500;

    /** The JVM's default for {@code -XX:MaxJavaStackTraceDepth}. */
    private static final int MAX_TRACE_DEPTH = 1024;

    private static final int MAX_OWNER_CHAIN_LENGTH = 8;

    private CallerLocks() {}

    /**
     * Returns whether the current thread may be initializing a class. The JVM does not report which threads wait for
     * that, so callers assume that any may.
     */
    public static boolean isInStaticInitializer() {
        // A StackWalker would load about 20 classes on a new JVM's first read.
        StackTraceElement[] frames = new Throwable().getStackTrace();
        for (StackTraceElement frame : frames) {
            if (frame.getMethodName().equals("<clinit>")) {
                return true;
            }
        }
        return frames.length >= MAX_TRACE_DEPTH
                && StackWalker.getInstance()
                        .walk(all -> all.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }

    /** Returns whether the current thread {@linkplain #blocksThread blocks} a library thread with this role. */
    public static boolean blocksRole(String role) {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount()];
        String prefix = "piececast-".concat(role);
        for (int index = root.enumerate(threads) - 1; index >= 0; index--) {
            if (threads[index].getName().startsWith(prefix) && blocksThread(threads[index])) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether {@code worker} waits for a lock of the current thread, directly or through other lock owners. */
    static boolean blocksThread(Thread worker) {
        // Starting the management classes takes tens of milliseconds, so rule out the usual case without them.
        if (worker.getState() != Thread.State.BLOCKED
                && !(LockSupport.getBlocker(worker) instanceof AbstractOwnableSynchronizer)) {
            return false;
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Thread caller = Thread.currentThread();
        ThreadInfo waiter = threads.getThreadInfo(worker.threadId());
        for (int length = 0; waiter != null && length < MAX_OWNER_CHAIN_LENGTH; length++) {
            long ownerId = waiter.getLockOwnerId();
            if (ownerId < 0) {
                // The JVM does not name a virtual thread as a monitor's owner.
                return caller.isVirtual() && waiter.getThreadState() == Thread.State.BLOCKED;
            }
            if (ownerId == caller.threadId()) {
                return true;
            }
            waiter = threads.getThreadInfo(ownerId);
        }
        return false;
    }
}

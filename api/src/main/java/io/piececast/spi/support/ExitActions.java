package io.piececast.spi.support;

import io.piececast.spi.DaemonThreads;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs actions at exit after all shutdown hooks have ended, since an application's hook may still read broadcast files.
 *
 * <p>The JDK runs hooks concurrently, and has no API to wait for them. Its one later step is
 * {@link java.io.File#deleteOnExit}, which cannot express "if no other JVM holds this directory". That step starts by
 * entering the monitor of {@code java.io.DeleteOnExitHook}. So a daemon thread holds that monitor from our hook on, and
 * runs the actions once the exiting thread blocks on it. If that never happens the JVM exits without them, as after a kill.
 */
final class ExitActions {
    private static final String LAST_STEP_CLASS = "java.io.DeleteOnExitHook";
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    /** Bounds the wait of a virtual thread that calls {@code deleteOnExit}, since no listing of threads shows it. */
    private static final long MAX_HOLD_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final Set<Runnable> ACTIONS = new HashSet<>();

    /** Registered only while there are actions, since a hook keeps its class loader reachable. */
    private static @Nullable Hook hook;

    private ExitActions() {}

    static synchronized void add(Runnable action) {
        ACTIONS.add(action);
        if (hook == null) {
            hook = new Hook();
            try {
                Runtime.getRuntime().addShutdownHook(hook);
            } catch (IllegalStateException _) {
                // The first action comes from a shutdown hook.
                hook.startDuringShutdown();
            }
        }
    }

    static synchronized void remove(Runnable action) {
        if (ACTIONS.remove(action) && ACTIONS.isEmpty() && hook != null) {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
                hook = null;
            } catch (IllegalStateException _) {
                // The hook has started, and also serves any later action.
            }
        }
    }

    private static synchronized List<Runnable> copyActions() {
        return List.copyOf(ACTIONS);
    }

    private static boolean hasFrame(Thread thread, String className, String methodName) {
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (frame.getClassName().equals(className) && frame.getMethodName().equals(methodName)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBlockedInLastStep(Thread thread, String methodName) {
        return thread.getState() == Thread.State.BLOCKED && hasFrame(thread, LAST_STEP_CLASS, methodName);
    }

    /** Unlike {@link Thread#getAllStackTraces}, this does not stop the threads. */
    private static List<Thread> listPlatformThreads() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount()];
        return Arrays.asList(threads).subList(0, root.enumerate(threads));
    }

    /** Ends as soon as the monitor is held. */
    private static final class Hook extends Thread {
        private volatile @Nullable Thread exitingThread;
        private volatile boolean holdsMonitor;

        Hook() {
            super(null, null, "piececast-exit-hook", 0, false);
            setContextClassLoader(ExitActions.class.getClassLoader());
        }

        /** The JDK calls this on the thread that runs the whole shutdown sequence. */
        @Override
        public void start() {
            exitingThread = Thread.currentThread();
            super.start();
        }

        @Override
        public void run() {
            Thread exiting = exitingThread;
            if (exiting != null) {
                Thread holder = new DaemonThreads("exit").newThread(() -> runActionsAfterHooks(exiting));
                holder.start();
                // It blocks if this class, under another class loader, has the monitor. Its turn then comes next.
                while (!holdsMonitor && holder.isAlive() && holder.getState() != State.BLOCKED) {
                    LockSupport.parkNanos(YIELD_NANOS);
                }
            }
        }

        void startDuringShutdown() {
            for (Thread thread : listPlatformThreads()) {
                if (hasFrame(thread, "java.lang.Shutdown", "runHooks")) {
                    exitingThread = thread;
                }
            }
            super.start();
        }

        private void runActionsAfterHooks(Thread exiting) {
            Class<?> monitor;
            try {
                // Initializing the class adds its step to the shutdown sequence.
                monitor = Class.forName(LAST_STEP_CLASS, true, null);
            } catch (ClassNotFoundException | LinkageError e) {
                System.getLogger("io.piececast")
                        .log(System.Logger.Level.DEBUG, "Cannot run after the shutdown hooks", e);
                return;
            }
            while (true) {
                synchronized (monitor) {
                    holdsMonitor = true;
                    long deadlineNanos = System.nanoTime() + MAX_HOLD_NANOS;
                    do {
                        LockSupport.parkNanos(POLL_NANOS);
                        if (isBlockedInLastStep(exiting, "runHooks")) {
                            copyActions().forEach(Runnable::run);
                            return;
                        }
                    } while (System.nanoTime() - deadlineNanos < 0
                            && listPlatformThreads().stream().noneMatch(thread -> isBlockedInLastStep(thread, "add")));
                }
                // A hook that calls deleteOnExit needs the monitor too.
                LockSupport.parkNanos(YIELD_NANOS);
            }
        }
    }
}

package io.piececast.spark;

import static java.util.Objects.requireNonNull;

import io.piececast.Broadcast;
import io.piececast.BroadcastException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * A task that waits for a value, and lends its {@link TaskContext} to the thread that decodes it. A {@code readObject}
 * method may take block locks in that task's name, as {@code PythonBroadcast}'s does, and Spark never releases one that
 * is taken after the task has ended. So a cancelled task stops the decode before it ends. Thread-safe.
 */
final class ReadingTask {
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(1);

    /** Bound on the task's thread, which itself decodes inside a static initializer, and has its own context. */
    private static final ScopedValue<ReadingTask> CURRENT = ScopedValue.newInstance();

    interface DecodeAction {
        @Nullable
        Object run(ClassTag<?> tag) throws IOException, ClassNotFoundException;
    }

    /** The task that the decode ran for was cancelled. Any other task that waited for it starts a new one. */
    private static final class DecodeCancelledException extends BroadcastException {
        private static final long serialVersionUID = 1;

        DecodeCancelledException() {
            super("The task that started to read this broadcast was cancelled.");
        }
    }

    private final @Nullable TaskContext context = TaskContext.get();
    private final ClassTag<?> tag;
    private final Set<Thread> decoderThreads = new HashSet<>();
    private boolean cancelled;

    private ReadingTask(ClassTag<?> tag) {
        this.tag = tag;
    }

    /** Reads {@code handle} for the current thread's task, which is in {@code tasks} under {@code id} meanwhile. */
    static Object read(Map<Long, ReadingTask> tasks, long id, Broadcast<Object> handle, ClassTag<?> tag) {
        while (true) {
            ReadingTask task = new ReadingTask(tag);
            tasks.putIfAbsent(id, task);
            try {
                return requireNonNull(
                        ScopedValue.where(CURRENT, task).call(handle::value), "the value was deserialized as null");
            } catch (BroadcastException e) {
                task.cancel();
                if (!(e instanceof DecodeCancelledException)) {
                    throw e;
                }
            } finally {
                tasks.remove(id, task);
            }
        }
    }

    /** Runs {@code decode} with the context of the task that waits for broadcast {@code id}. */
    static @Nullable Object decodeFor(Map<Long, ReadingTask> tasks, long id, DecodeAction decode)
            throws IOException, ClassNotFoundException {
        if (CURRENT.isBound()) {
            return decode.run(CURRENT.get().tag);
        }
        ReadingTask task = tasks.get(id);
        if (task == null) {
            throw new DecodeCancelledException();
        }
        task.enter();
        try {
            return decode.run(task.tag);
        } finally {
            task.exit();
        }
    }

    private synchronized void enter() {
        if (cancelled) {
            throw new DecodeCancelledException();
        }
        decoderThreads.add(Thread.currentThread());
        TaskContext$.MODULE$.setTaskContext(context);
    }

    /** Replaces the outcome of a cancelled decode, which the interrupt may have failed in any way. */
    private synchronized void exit() {
        TaskContext$.MODULE$.unset();
        decoderThreads.remove(Thread.currentThread());
        notifyAll();
        if (cancelled) {
            throw new DecodeCancelledException();
        }
    }

    private synchronized void cancel() {
        cancelled = true;
        decoderThreads.forEach(Thread::interrupt);
        boolean interrupted = false;
        long deadlineNanos = System.nanoTime() + STOP_TIMEOUT.toNanos();
        while (!decoderThreads.isEmpty() && deadlineNanos - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

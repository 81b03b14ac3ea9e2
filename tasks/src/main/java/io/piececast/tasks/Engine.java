package io.piececast.tasks;

import io.piececast.BroadcastManager;
import java.util.List;

/**
 * The part of a {@link Cluster} that differs between engines: it runs serialized tasks. Safe to call from many threads.
 * Closures, accumulators and limits are handled by the cluster.
 */
public interface Engine extends AutoCloseable {
    /** Receives the serialized outcome of each task. */
    @FunctionalInterface
    interface Outcomes {
        /**
         * Safe to call from any thread, and more than once for a task; the array is <b>transferred</b>. If this throws,
         * the job has failed.
         *
         * @param task an index into the job's inputs
         */
        void accept(int task, byte[] outcome);
    }

    /**
     * Calls {@link TaskRunner#run} on some worker for each input, and returns once {@code outcomes} has accepted a result
     * for each. A task may be run again, as when its worker is lost. The arrays are <b>borrowed</b> and never change.
     *
     * @throws RuntimeException what {@code outcomes} threw; the other tasks are cancelled
     * @throws TaskException if the engine gives up on a task, or is closed
     * @throws InterruptedException if the calling thread is interrupted; the tasks are cancelled
     */
    void run(byte[] plan, List<byte[]> inputs, Outcomes outcomes) throws InterruptedException;

    /** Returns the driver's manager, whose broadcasts the workers can reach. */
    BroadcastManager broadcasts();

    /** Returns the class loader with which the driver deserializes results. */
    ClassLoader classLoader();

    /** Fails the running jobs, and releases what the engine itself started. Idempotent. */
    @Override
    void close();
}

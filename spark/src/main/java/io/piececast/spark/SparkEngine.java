package io.piececast.spark;

import io.piececast.BroadcastManager;
import io.piececast.tasks.Engine;
import io.piececast.tasks.TaskException;
import io.piececast.tasks.TaskRunner;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractFunction2;
import scala.runtime.BoxedUnit;

/** Runs each job as one of Spark's, with a partition for each task. */
final class SparkEngine implements Engine {
    private static final String INTERRUPT_ON_CANCEL = "spark.job.interruptOnCancel";

    private final SparkContext context;
    private final BroadcastManager manager;
    private final ClassLoader loader = Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), SparkEngine.class.getClassLoader());
    private final Set<String> runningTags = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    private static final class TaskFunction extends AbstractFunction1<Iterator<byte[]>, byte[]>
            implements Serializable {
        private static final long serialVersionUID = 1;

        private final byte[] plan;

        TaskFunction(byte[] plan) {
            this.plan = plan;
        }

        @Override
        public byte[] apply(Iterator<byte[]> input) {
            return TaskRunner.run(
                    plan, input.next(), "executor " + SparkEnv.get().executorId());
        }
    }

    /** Spark calls it on its scheduler's thread, and fails the job if it throws. */
    private final class ResultHandler extends AbstractFunction2<Object, byte[], BoxedUnit> {
        private final Outcomes outcomes;
        private volatile @Nullable RuntimeException failure;

        ResultHandler(Outcomes outcomes) {
            this.outcomes = outcomes;
        }

        @Override
        public BoxedUnit apply(Object task, byte[] outcome) {
            try {
                requireOpen();
                if (failure == null) {
                    outcomes.accept((Integer) task, outcome);
                }
                return BoxedUnit.UNIT;
            } catch (RuntimeException e) {
                failure = e;
                throw e;
            }
        }
    }

    SparkEngine(SparkContext context, BroadcastManager manager) {
        this.context = context;
        this.manager = manager;
    }

    @Override
    public void run(byte[] plan, List<byte[]> inputs, Outcomes outcomes) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        String tag = "piececast-" + UUID.randomUUID();
        String previousInterruptOnCancel = context.getLocalProperty(INTERRUPT_ON_CANCEL);
        ResultHandler resultHandler = new ResultHandler(outcomes);
        runningTags.add(tag);
        context.addJobTag(tag);
        context.setLocalProperty(INTERRUPT_ON_CANCEL, "true");
        try {
            requireOpen();
            context.runJob(
                    new JavaSparkContext(context)
                            .parallelize(inputs, inputs.size())
                            .rdd(),
                    new TaskFunction(plan),
                    resultHandler,
                    ClassTag$.MODULE$.apply(byte[].class));
        } catch (Exception e) {
            cancel(tag);
            if (e instanceof InterruptedException interrupted) {
                throw interrupted;
            }
            requireOpen();
            RuntimeException failure = resultHandler.failure;
            throw failure != null ? failure : new TaskException("Spark aborted this job: " + e.getMessage(), e);
        } finally {
            context.setLocalProperty(INTERRUPT_ON_CANCEL, previousInterruptOnCancel);
            context.removeJobTag(tag);
            runningTags.remove(tag);
        }
    }

    @Override
    public BroadcastManager broadcasts() {
        return manager;
    }

    @Override
    public ClassLoader classLoader() {
        return loader;
    }

    @Override
    public void close() {
        closed = true;
        runningTags.forEach(this::cancel);
    }

    private void cancel(String tag) {
        if (!context.isStopped()) {
            context.cancelJobsWithTag(tag);
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new TaskException("The cluster was closed while this job ran.");
        }
    }
}

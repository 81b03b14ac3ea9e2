package io.piececast.tasks.local;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.piececast.BroadcastManager;
import io.piececast.ConfigException;
import io.piececast.tasks.Cluster;
import io.piececast.tasks.Limits;
import io.piececast.tasks.TaskException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;

/** The options of a cluster on this machine. Each worker runs one task at a time. Not thread-safe. */
public final class LocalCluster {
    private static final int MAX_WORKERS = 256;

    private final int workers;
    private final List<String> jvmOptions = new ArrayList<>();
    private final Properties settings = new Properties();
    private Limits limits = Limits.defaults();
    private int attempts = 4;
    private Duration silenceTimeout = Duration.ofSeconds(60);
    private Consumer<String> out = line -> System.out.println(line);
    private Consumer<String> err = line -> System.err.println(line);

    private LocalCluster(int workers) {
        this.workers = workers;
    }

    /** Returns the default options for 1 to 256 workers. */
    public static LocalCluster withWorkers(int workers) {
        if (workers < 1 || workers > MAX_WORKERS) {
            throw new IllegalArgumentException(
                    "A local cluster has 1 to " + MAX_WORKERS + " workers, not " + workers + ".");
        }
        return new LocalCluster(workers);
    }

    /** Adds options for each worker's JVM, such as {@code -Xmx2g}. */
    public LocalCluster jvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    /** Adds a {@code piececast.} setting for the broadcasts of the driver and of the workers. */
    public LocalCluster set(String key, String value) {
        settings.setProperty(key, value);
        return this;
    }

    /** Replaces {@link Limits#defaults()}. */
    public LocalCluster limits(Limits limits) {
        this.limits = requireNonNull(limits);
        return this;
    }

    /** Sets how many workers may be lost to one task before its job fails. The default is 4. */
    public LocalCluster attempts(int attempts) {
        if (attempts < 1) {
            throw new IllegalArgumentException("A task needs 1 attempt or more, not " + attempts + ".");
        }
        this.attempts = attempts;
        return this;
    }

    /**
     * Sets how long a busy worker's JVM may be frozen before it counts as dead. The default is 60 seconds. It does not
     * limit how long a task takes.
     */
    public LocalCluster silenceTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new IllegalArgumentException("The silence timeout is 1 second or more, not " + timeout + ".");
        }
        this.silenceTimeout = timeout;
        return this;
    }

    /**
     * Sends the lines of the workers' standard output and error here, not to the driver's own. Each starts with its
     * worker's name. The consumers are called from several threads.
     */
    public LocalCluster output(Consumer<String> out, Consumer<String> err) {
        this.out = requireNonNull(out);
        this.err = requireNonNull(err);
        return this;
    }

    /**
     * Starts the workers, and returns when all are ready. They get the classes that are on no class path from this
     * thread's context class loader.
     *
     * @throws ConfigException if a setting is invalid
     * @throws TaskException if a worker cannot start, with what it printed
     */
    public Cluster start() {
        if (WorkerMain.isWorkerJvm()) {
            throw new TaskException("A worker cannot start a cluster. If a static field holds yours, each worker that"
                    + " loads the class runs its initializer: start the cluster in a method instead.");
        }
        ClassLoader loader =
                requireNonNullElse(Thread.currentThread().getContextClassLoader(), LocalCluster.class.getClassLoader());
        BroadcastManager manager = BroadcastManager.open(settings);
        WorkerLauncher launcher = new WorkerLauncher(WorkerCommand.of(workers, jvmOptions), settings, loader, out, err);
        LocalEngine engine = new LocalEngine(manager, launcher, attempts);
        try {
            engine.start(workers, silenceTimeout);
        } catch (RuntimeException | Error e) {
            engine.close();
            throw e;
        }
        return Cluster.on(engine, limits);
    }
}

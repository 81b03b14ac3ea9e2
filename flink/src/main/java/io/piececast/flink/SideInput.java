package io.piececast.flink;

import static java.util.Objects.requireNonNull;

import io.piececast.BroadcastException;
import io.piececast.ConfigException;
import io.piececast.FeedPin;
import io.piececast.FeedReader;
import io.piececast.FeedSetUp;
import io.piececast.FeedStatus;
import io.piececast.FetchException;
import io.piececast.InvalidTokenException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.jspecify.annotations.Nullable;

/**
 * A large read-only value for a Flink function, which follows a feed that is published outside the job. A job's
 * subtasks share one copy in each TaskManager, and checkpoints hold none of it. There is nothing to close: the copy,
 * its threads and its ports go when the job leaves the TaskManager.
 *
 * <pre>{@code
 * class Enrich extends RichMapFunction<Order, String> {
 *     private final SideInput<Map<String, City>> cities = SideInput.named("cities");
 *
 *     public void open(OpenContext context) {
 *         cities.open(getRuntimeContext());
 *     }
 *
 *     public String map(Order order) {
 *         return cities.value().get(order.city()).country();
 *     }
 * }
 * }</pre>
 *
 * <p>Keep it in a field that is neither static nor transient, so that each subtask has its own. Call it on the task's
 * thread, except where a method says otherwise.
 *
 * @param <T> the value's type; {@link Path} for a file or a directory
 */
public final class SideInput<T> implements Serializable {
    private static final long serialVersionUID = 1;
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,100}");

    private record SetUp(String name, FeedSetUp<?, ?> function) implements Serializable {}

    private final String name;
    private final @Nullable String token;
    private final @Nullable SetUp setUp;

    private transient volatile @Nullable SubtaskVersionPin<T> subtask;

    private SideInput(String name, @Nullable String token, @Nullable SetUp setUp) {
        if (!NAME.matcher(name).matches()) {
            // Not quoted, since it may be a token passed as the name.
            throw new IllegalArgumentException("A side input's name is 1 to 100 letters, digits, '_' or '-', such as"
                    + " 'cities'. To give a token in code, call SideInput.of(name, token).");
        }
        this.name = name;
        this.token = token;
        this.setUp = setUp;
    }

    /**
     * Returns a side input whose token is the setting {@code piececast.flink.token.<name>}, or is in the file that
     * {@code piececast.flink.token-file.<name>} names on each TaskManager. Both are looked up by {@link #open}.
     *
     * @param name 1 to 100 letters, digits, {@code _} or {@code -}; it also names the metrics
     */
    public static <T> SideInput<T> named(String name) {
        if (TokenValidator.looksLikeToken(name)) {
            throw new IllegalArgumentException(
                    "This is a token and not a name. To give a token in code, call SideInput.of(name, token).");
        }
        return new SideInput<>(name, null, null);
    }

    /**
     * Returns a side input that carries its token, and with it the feed's secret, in the job graph.
     *
     * @param name as for {@link #named}
     * @throws InvalidTokenException if the token is corrupt, or is not a feed's
     */
    public static <T> SideInput<T> of(String name, String token) {
        return new SideInput<>(name, TokenValidator.checkFeedToken(token, "The second argument of SideInput.of"), null);
    }

    /**
     * Returns a side input whose values are what {@code function} makes of each version, as
     * {@link FeedReader#withSetUp} does. It runs once for each version in a TaskManager, off the tasks' threads. A result
     * that is {@link AutoCloseable} is closed once the last subtask has moved on from it.
     *
     * @param setUpName a job's side inputs that give the same name and function for one feed share one result
     * @throws IllegalStateException if this side input has a set-up function already
     */
    public <R> SideInput<R> withSetUp(String setUpName, FeedSetUp<? super T, ? extends R> function) {
        if (setUp != null) {
            throw new IllegalStateException(
                    this + " has the set-up function '" + setUp.name() + "' already. Do both steps in one function.");
        }
        return new SideInput<>(name, token, new SetUp(requireNonNull(setUpName), requireNonNull(function)));
    }

    /**
     * Waits until this TaskManager has a version, and registers the metrics. Call it from the function's {@code open}:
     * Flink hands the function no record before that returns. A second call from the same subtask does nothing.
     *
     * @throws FetchException if no version has come within {@code piececast.flink.open.timeout}
     * @throws ConfigException if a setting is wrong, or the token is missing
     * @throws BroadcastException if the token is corrupt, the value cannot be decoded or set up, or the task is cancelled
     * @throws IllegalStateException if another subtask has opened this very object
     */
    public synchronized void open(RuntimeContext context) {
        SubtaskVersionPin<T> existing = subtask;
        if (existing != null) {
            if (existing.runsOnThisThread()) {
                return;
            }
            throw new IllegalStateException(this + " was opened by another subtask. Keep it in a field of the function"
                    + " that is not static. The subtasks of a TaskManager share the data all the same.");
        }
        StreamingRuntimeContext task = RuntimeContexts.unwrapStreamingContext(context);
        FlinkSettings settings = FlinkSettings.of(task);
        JobFeedRegistry job = JobFeedRegistry.of(task, settings);
        FeedReader<T> reader = applySetUp(job.follow(token != null ? token : settings.getToken(name)));
        subtask = job.open(name, reader, task, settings.getOpenTimeout());
    }

    /**
     * Returns this subtask's version, without waiting or locking. New versions are taken between records, so all calls
     * for one record give the same instance, and it stays usable until that record is done. Do not change it.
     *
     * @throws IllegalStateException before {@link #open}
     */
    public T value() {
        return requireOpen().value();
    }

    /** Returns the number of the version that {@link #value()} gives. */
    public long version() {
        return requireOpen().version();
    }

    /**
     * Moves this subtask to {@code version} or a later one, and returns its value. It is for records that name the
     * version which they need. The task takes no checkpoint while it waits, and earlier values are no longer to be used.
     *
     * @throws FetchException after {@code timeout}
     */
    public T await(long version, Duration timeout) {
        return requireOpen().await(version, timeout);
    }

    /**
     * Holds this TaskManager's latest version until the pin is closed, for work that outlasts its record, as in an
     * asynchronous function. It may be ahead of {@link #version()}. Safe to call from any thread.
     */
    public FeedPin<T> pin() {
        return requireOpen().reader().pin();
    }

    /** Returns this TaskManager's latest version, its age and the last error. Safe to call from any thread. */
    public FeedStatus status() {
        return requireOpen().reader().status();
    }

    /** Returns the name, and never the token. */
    @Override
    public String toString() {
        return "SideInput(" + name + ")";
    }

    @SuppressWarnings("unchecked") // As with any deserialization, the caller vouches for the type.
    private FeedReader<T> applySetUp(FeedReader<Object> reader) {
        return setUp == null
                ? (FeedReader<T>) reader
                : reader.withSetUp(setUp.name(), (FeedSetUp<Object, T>) setUp.function());
    }

    private SubtaskVersionPin<T> requireOpen() {
        SubtaskVersionPin<T> opened = subtask;
        if (opened == null) {
            throw new IllegalStateException(
                    this + " is not open. Call its open(getRuntimeContext()) in the open() of a rich function.");
        }
        return opened;
    }
}

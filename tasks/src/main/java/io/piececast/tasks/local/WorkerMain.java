package io.piececast.tasks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingOutputStream;
import io.piececast.spi.DaemonThreads;
import io.piececast.tasks.TaskRunner;
import io.piececast.tasks.local.WorkerConnection.FrameType;
import io.piececast.tasks.local.WorkerConnection.WorkerFrame;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The entry point of a worker JVM. The main thread always reads from the driver, so it detects the driver's exit at
 * once.
 */
final class WorkerMain {
    static final long HEARTBEAT_INTERVAL_MILLIS = 250;
    static final long EXIT_TIMEOUT_MILLIS = 3000;
    private static final long NO_TASK = -1;

    private static volatile boolean workerJvm;

    private final String name;
    private final WorkerConnection connection;
    private final DriverClassLoader loader;
    private final CountingOutputStream out = redirect(FileDescriptor.out, System::setOut);
    private final CountingOutputStream err = redirect(FileDescriptor.err, System::setErr);
    private final List<PrintStream> printStreams = List.of(System.out, System.err);
    private final ExecutorService taskExecutor = Executors.newSingleThreadExecutor(new DaemonThreads("task"));
    private final ExecutorService sender = Executors.newSingleThreadExecutor(new DaemonThreads("sender"));
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2, new DaemonThreads("timer"));

    private long runningTask = NO_TASK;
    private long cancelledTask = NO_TASK;
    private @Nullable Thread taskThread;

    private WorkerMain(String name, WorkerConnection connection) {
        this.name = name;
        this.connection = connection;
        this.loader = new DriverClassLoader(this::sendAsync);
    }

    static boolean isWorkerJvm() {
        return workerJvm;
    }

    /** Takes the worker's name and the path of the driver's socket as arguments, and settings from standard input. */
    public static void main(String[] arguments) throws IOException {
        workerJvm = true;
        Properties settings = new Properties();
        settings.load(System.in);
        settings.forEach(System.getProperties()::putIfAbsent);
        new WorkerMain(arguments[0], WorkerConnection.connect(Path.of(arguments[1]))).serve();
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "CatchAndPrintStackTrace"}) // The driver forwards what is printed.
    private void serve() {
        timer.scheduleWithFixedDelay(
                this::sendHeartbeat, HEARTBEAT_INTERVAL_MILLIS, HEARTBEAT_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        int status = 0;
        try {
            receiveAll();
        } catch (IOException e) {
            // The driver has closed the cluster, or has died.
        } catch (RuntimeException | Error e) {
            status = 1;
            e.printStackTrace();
        } finally {
            exit(status);
        }
    }

    private void receiveAll() throws IOException {
        byte[] plan = {};
        while (true) {
            WorkerFrame frame = connection.receive();
            switch (frame.type()) {
                case PLAN -> plan = frame.body();
                case TASK -> submit(plan, frame);
                case CANCEL -> cancel(frame.number());
                case CLASS_RESPONSE -> loader.completeRequest(frame.body());
                default -> throw new ProtocolException("Unexpected frame type from the driver: " + frame.type());
            }
        }
    }

    private void submit(byte[] plan, WorkerFrame task) {
        taskExecutor.execute(() -> {
            try {
                beginTask(task.number());
                byte[] result = TaskRunner.run(plan, task.body(), name);
                endTask();
                printStreams.forEach(PrintStream::flush);
                sendAsync(
                        new WorkerFrame(FrameType.STDOUT_POSITION, out.getCount()),
                        new WorkerFrame(FrameType.STDERR_POSITION, err.getCount()),
                        new WorkerFrame(FrameType.RESULT, result));
            } catch (RuntimeException | Error e) {
                // There is no result to send, so the driver must see the connection close.
                connection.close();
                throw e;
            }
        });
    }

    /**
     * Sends for a thread that runs a task's code, whose interrupt would close the channel. At most one result and one class
     * request are pending. After a failure the connection is closed, so this JVM exits.
     */
    private void sendAsync(WorkerFrame... frames) {
        sender.execute(() -> {
            try {
                connection.send(frames);
            } catch (IOException | RuntimeException | Error _) {
                connection.close();
            }
        });
    }

    private synchronized void beginTask(long task) {
        runningTask = task;
        taskThread = Thread.currentThread();
        taskThread.setContextClassLoader(loader);
        cancel(cancelledTask);
    }

    private synchronized void endTask() {
        runningTask = NO_TASK;
    }

    /** A CANCEL can arrive before its task starts, so the highest cancelled number is kept. */
    private synchronized void cancel(long task) {
        cancelledTask = Math.max(cancelledTask, task);
        if (taskThread != null && runningTask == task && task != NO_TASK) {
            taskThread.interrupt();
        }
    }

    private synchronized boolean isBusy() {
        return runningTask != NO_TASK;
    }

    private void sendHeartbeat() {
        try {
            if (isBusy()) {
                connection.send(new WorkerFrame(FrameType.HEARTBEAT, 0));
            }
        } catch (IOException e) {
            connection.close();
        } catch (OutOfMemoryError e) {
            // A task has filled the heap and is about to fail. Later heartbeats must still be sent.
        }
    }

    /** Shutdown hooks remove the store's files, but one that hangs must not keep the worker alive. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void exit(int status) {
        try {
            timer.schedule(() -> Runtime.getRuntime().halt(status), EXIT_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        } finally {
            System.exit(status);
        }
    }

    private static CountingOutputStream redirect(FileDescriptor descriptor, Consumer<PrintStream> setter) {
        CountingOutputStream counter = new CountingOutputStream(new FileOutputStream(descriptor));
        setter.accept(new PrintStream(new BufferedOutputStream(counter), true, UTF_8));
        return counter;
    }
}

package io.piececast.tasks.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.piececast.tasks.local.WorkerConnection.FrameType;
import io.piececast.tasks.local.WorkerConnection.WorkerFrame;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The driver's end of one worker process. One thread runs its tasks; any other may cancel them or end it. */
final class WorkerProcess {
    private static final long START_TIMEOUT_SECONDS = 60;

    private final String name;
    private final Process process;
    private final WorkerAcceptor acceptor;
    private final OutputForwarder out;
    private final OutputForwarder err;
    private final ClassLoader loader;
    private final AtomicLong missedHeartbeats = new AtomicLong();
    private volatile @Nullable String killReason;
    private byte @Nullable [] lastSentPlan;
    private long stdoutPosition;
    private long stderrPosition;

    WorkerProcess(
            String name,
            Process process,
            WorkerAcceptor acceptor,
            OutputForwarder out,
            OutputForwarder err,
            ClassLoader loader) {
        this.name = name;
        this.process = process;
        this.acceptor = acceptor;
        this.out = out;
        this.err = err;
        this.loader = loader;
    }

    void awaitReady() throws IOException, InterruptedException {
        try (acceptor) {
            CompletableFuture.anyOf(acceptor.connection(), process.onExit())
                    .get(START_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            kill("was not ready after " + START_TIMEOUT_SECONDS + " seconds");
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        }
        getConnection();
    }

    boolean isAlive() {
        return killReason == null && process.isAlive();
    }

    /** Runs a task to completion, and returns its serialized result. */
    byte[] runTask(long taskNumber, byte[] taskPlan, byte[] input) throws IOException {
        WorkerConnection connection = getConnection();
        missedHeartbeats.set(0);
        WorkerFrame task = new WorkerFrame(FrameType.TASK, taskNumber, input);
        if (lastSentPlan == taskPlan) {
            connection.send(task);
        } else {
            lastSentPlan = taskPlan;
            connection.send(new WorkerFrame(FrameType.PLAN, taskPlan), task);
        }
        while (true) {
            WorkerFrame frame = connection.receive();
            missedHeartbeats.set(0);
            switch (frame.type()) {
                case RESULT -> {
                    return frame.body();
                }
                case STDOUT_POSITION -> stdoutPosition = frame.number();
                case STDERR_POSITION -> stderrPosition = frame.number();
                case CLASS_REQUEST ->
                    connection.send(
                            new WorkerFrame(FrameType.CLASS_RESPONSE, readClassFile(new String(frame.body(), UTF_8))));
                case HEARTBEAT -> {}
                default -> throw new ProtocolException("Unexpected frame type from " + name + ": " + frame.type());
            }
        }
    }

    /** Waits until what the finished tasks printed has been forwarded. */
    void awaitOutput() throws InterruptedException {
        out.awaitForwarded(stdoutPosition);
        err.awaitForwarded(stderrPosition);
    }

    /** Interrupts a task. This can block for as long as the worker is frozen. */
    void cancel(long taskNumber) {
        try {
            getConnection().send(new WorkerFrame(FrameType.CANCEL, taskNumber));
        } catch (IOException e) {
            LocalEngine.getLogger().log(System.Logger.Level.DEBUG, "A cancelled task's worker had already ended", e);
        }
    }

    /** Counts one heartbeat interval, and returns the number of intervals since the worker's last frame. */
    long incrementMissedHeartbeats() {
        return missedHeartbeats.incrementAndGet();
    }

    void kill(String reason) {
        killReason = reason;
        // Unlike Process.destroy, this leaves the pipes open to be drained.
        process.toHandle().destroyForcibly();
    }

    /** Makes the worker exit, without waiting. */
    void requestExit() {
        if (acceptor.connection().cancel(false) || acceptor.connection().isCompletedExceptionally()) {
            process.toHandle().destroyForcibly();
        }
        var _ = acceptor.connection().thenAccept(WorkerConnection::close);
        acceptor.close();
    }

    /**
     * Terminates the worker, waits for its exit, and returns the exit code or kill reason with its last output lines.
     */
    String terminateAndDescribeExit() throws InterruptedException {
        requestExit();
        if (!process.waitFor(WorkerMain.EXIT_TIMEOUT_MILLIS + 1000, TimeUnit.MILLISECONDS)) {
            kill("did not exit on request");
            process.waitFor(10, TimeUnit.SECONDS);
        }
        String reason = killReason;
        StringBuilder exitDescription = new StringBuilder(name)
                .append(
                        reason != null
                                ? " was killed because it " + reason
                                : " exited with code " + process.exitValue())
                .append('.');
        for (OutputForwarder stream : List.of(out, err)) {
            stream.drain().forEach(line -> exitDescription.append("\n    ").append(Ascii.truncate(line, 300, "...")));
        }
        return exitDescription.toString();
    }

    private WorkerConnection getConnection() throws IOException {
        CompletableFuture<WorkerConnection> accepted = acceptor.connection();
        if (!accepted.isDone() || accepted.isCompletedExceptionally()) {
            throw new IOException(name + " never connected.");
        }
        return accepted.join();
    }

    private byte[] readClassFile(String className) throws IOException {
        try (InputStream bytes = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
            return bytes == null ? new byte[0] : bytes.readAllBytes();
        }
    }
}

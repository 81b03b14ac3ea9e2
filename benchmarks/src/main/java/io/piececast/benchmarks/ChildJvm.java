package io.piececast.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A child JVM that runs calls. {@link Hosts#launchJvm} starts one. Safe to call from any thread. */
public final class ChildJvm implements AutoCloseable {
    private static final int CALL_TIMEOUT_SECONDS = 180;
    private static final int EXIT_TIMEOUT_SECONDS = 15;

    private final String name;
    private final Process process;
    private final PrintStream calls;
    private final Set<ProcessHandle> children = ConcurrentHashMap.newKeySet();
    private final AtomicLong nextId = new AtomicLong();
    private final Map<Long, CompletableFuture<Object>> pending = new ConcurrentHashMap<>();
    private final CompletableFuture<Object> exitFuture = new CompletableFuture<>();

    ChildJvm(String name, Process process) {
        this.name = name;
        this.process = process;
        this.calls = new PrintStream(process.getOutputStream(), true, UTF_8);
        Thread reader = new Thread(this::readReplies, name + "-replies");
        reader.setDaemon(true);
        reader.start();
    }

    /** Returns the flags that set these system properties. */
    public static List<String> toPropertyFlags(Map<String, String> values) {
        return values.entrySet().stream()
                .map(entry -> "-D" + entry.getKey() + "=" + entry.getValue())
                .toList();
    }

    /** Starts a call. It fails if it throws, if the JVM exits, or after three minutes. */
    @SuppressWarnings("unchecked") // The reply is what the call returned.
    public <T> CompletableFuture<T> submit(RemoteCall<T> call) {
        long id = nextId.getAndIncrement();
        CompletableFuture<Object> reply = new CompletableFuture<>();
        pending.put(id, reply);
        calls.print(new CallMessage(id, call).encode());
        return (CompletableFuture<T>)
                (exitFuture.isDone() ? exitFuture : reply.orTimeout(CALL_TIMEOUT_SECONDS, TimeUnit.SECONDS));
    }

    /** Runs a call, and waits for its result. */
    public <T> T call(RemoteCall<T> call) {
        return submit(call).join();
    }

    /** Runs a call, and waits for it. */
    public void run(RemoteCall.RemoteAction action) {
        call(action.asCall());
    }

    /** Sends a signal, such as {@code STOP}, to this process. */
    public void sendSignal(String signal) {
        Commands.run("sh", "-c", "kill -" + signal + " " + process.pid());
    }

    /** Kills this JVM and its descendants. */
    public void kill() {
        process.descendants().forEach(children::add);
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** Asks this JVM to exit, which lets it write its recordings. */
    void requestExit() {
        process.descendants().forEach(children::add);
        calls.close();
    }

    @Override
    public void close() {
        requestExit();
        process.onExit()
                .completeOnTimeout(process, EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join();
        kill();
    }

    private void readReplies() {
        Exception cause = null;
        try (BufferedReader replies = process.inputReader(UTF_8)) {
            for (String line = replies.readLine(); line != null; line = replies.readLine()) {
                if (line.startsWith(CallMessage.PREFIX)) {
                    completeCall(CallMessage.decode(line));
                } else {
                    System.err.println(name + ": " + line);
                }
            }
        } catch (IOException | ClassNotFoundException e) {
            cause = e;
        }
        Exception exitException = new IllegalStateException(name + " has exited", cause);
        exitFuture.completeExceptionally(exitException);
        pending.values().forEach(reply -> reply.completeExceptionally(exitException));
    }

    private void completeCall(CallMessage message) {
        CompletableFuture<Object> reply = requireNonNull(pending.remove(message.id()));
        if (message.body() instanceof JvmAgent.RemoteFailure failure) {
            reply.completeExceptionally(new IllegalStateException(name + ": " + failure.trace()));
        } else {
            reply.complete(message.body());
        }
    }
}

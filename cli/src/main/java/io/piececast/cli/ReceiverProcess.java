package io.piececast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.piececast.spi.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Starts and controls one {@link DemoReceiver} process. */
final class ReceiverProcess {
    /** {@code arrivalNanos} is this JVM's {@link System#nanoTime} when the receiver reported the value. */
    record ReceiverResult(long arrivalNanos, String sha256, long bytesFromOrigin, long bytesFromPeers) {}

    private static final int START_TIMEOUT_SECONDS = 120;
    private static final int EXIT_TIMEOUT_SECONDS = 5;

    private final String name;
    private final Process process;
    private final PrintStream input;
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private final CompletableFuture<ReceiverResult> result = new CompletableFuture<>();
    private volatile int percent;
    private long arrivalNanos;

    ReceiverProcess(String name, List<String> flags) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(flags);
        // The receivers of one machine cannot share a port that the settings fix.
        command.addAll(List.of("-Dpiececast.peer.port=", "-Dpiececast.peer.advertised.port="));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), DemoReceiver.class.getName()));
        this.name = name;
        this.process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        this.input = new PrintStream(process.getOutputStream(), true, UTF_8);
        new DaemonThreads("demo").newThread(this::readOutput).start();
    }

    void awaitReady() {
        if (!ready.completeOnTimeout(false, START_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join()) {
            throw new CommandException(name + " did not start.");
        }
    }

    /** The token holds the secret, so it goes through a pipe and not on a command line. */
    void startFetch(String token) {
        input.println(token);
    }

    int getPercent() {
        return percent;
    }

    void onCompletion(Runnable action) {
        var _ = result.whenComplete((value, failure) -> action.run());
    }

    ReceiverResult awaitResult() {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw new CommandException(name + " " + requireNonNull(e.getCause()).getMessage());
        }
    }

    void requestExit() {
        input.close();
    }

    void awaitExit() {
        process.onExit()
                .completeOnTimeout(process, EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join()
                .destroyForcibly()
                .onExit()
                .join();
    }

    @Override
    public String toString() {
        return name;
    }

    private void readOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            output.lines().forEach(this::handleLine);
        } catch (IOException | UncheckedIOException e) {
            result.completeExceptionally(new CommandException("has unreadable output: " + e));
        }
        ready.complete(false);
        result.completeExceptionally(new CommandException("exited before it had the value."));
    }

    private void handleLine(String line) {
        String[] fields = line.split(" ", -1);
        switch (fields[0]) {
            case DemoReceiver.READY -> ready.complete(true);
            case DemoReceiver.PROGRESS -> percent = Math.max(percent, Integer.parseInt(fields[1]));
            case DemoReceiver.ARRIVED -> {
                arrivalNanos = System.nanoTime();
                percent = 100;
            }
            case DemoReceiver.CHECKED ->
                result.complete(new ReceiverResult(
                        arrivalNanos, fields[1], Long.parseLong(fields[2]), Long.parseLong(fields[3])));
            case DemoReceiver.FAILED -> result.completeExceptionally(new CommandException(line));
            default -> System.err.println(name + ": " + line);
        }
    }
}

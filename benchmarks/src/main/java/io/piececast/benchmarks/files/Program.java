package io.piececast.benchmarks.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.benchmarks.ChildJvm;
import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.LauncherCommands;
import io.piececast.spi.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A program that runs on a host. Its errors go to that host's log, and its output is read line by line. */
final class Program implements AutoCloseable {
    private static final long TIMEOUT_MINUTES = 10;

    private final Process process;
    private final String name;
    private final Path log;

    /** An empty element ends it. */
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

    Program(Hosts hosts, int host, List<String> command, Map<String, String> environment) {
        this.name = command.getFirst();
        this.log = hosts.getDirectory().resolve("host" + host + ".log");
        this.process = hosts.startProcess(
                host,
                command,
                builder -> builder.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                        .environment()
                        .putAll(environment));
        new DaemonThreads("output").newThread(this::readOutput).start();
    }

    /** Starts {@code bin/piececast}. */
    static Program startPiececast(Hosts hosts, int host, List<String> extraFlags, String... arguments) {
        List<String> flags = Stream.of(
                        hosts.getCommonFlags(), ChildJvm.toPropertyFlags(hosts.getSettings(host)), extraFlags)
                .flatMap(List::stream)
                .toList();
        return new Program(
                hosts,
                host,
                LauncherCommands.buildCommand(arguments),
                LauncherCommands.buildEnvironment("host" + host, flags));
    }

    /** Returns the next line of output. */
    String awaitLine() {
        return awaitLine(_ -> true);
    }

    /** Returns the next line of output that passes {@code filter}. */
    String awaitLine(Predicate<String> filter) {
        try {
            while (true) {
                String line = Objects.requireNonNullElse(
                                lines.poll(TIMEOUT_MINUTES, TimeUnit.MINUTES), Optional.<String>empty())
                        .orElseThrow(() -> createFailure("ended early or hangs"));
                if (filter.test(line)) {
                    return line;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    int awaitExit() {
        return process.onExit()
                .orTimeout(TIMEOUT_MINUTES, TimeUnit.MINUTES)
                .join()
                .exitValue();
    }

    void awaitSuccess() {
        if (awaitExit() != 0) {
            throw createFailure("failed");
        }
    }

    /** Returns NaN once it has exited. */
    double getCpuSeconds() {
        return process.info()
                .totalCpuDuration()
                .map(time -> time.toMillis() / 1e3)
                .orElse(Double.NaN);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        kill();
    }

    private void readOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            output.lines().forEach(line -> lines.add(Optional.of(line)));
        } catch (IOException | UncheckedIOException _) {
            // The process was destroyed.
        }
        lines.add(Optional.empty());
    }

    private IllegalStateException createFailure(String predicate) {
        try {
            return new IllegalStateException(name + " " + predicate + ": " + Files.readString(log));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.piececast.flink.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A child JVM, and what can be seen of it from outside. Needs Linux. */
public final class JavaProcess implements AutoCloseable {
    private static final Path BIN = Path.of(System.getProperty("java.home"), "bin");
    private static final Pattern THREAD = Pattern.compile("(?m)^\"(.*)\" #");
    private static final String LISTENING = "0A";

    private final Process process;
    private final Path log;
    private final Thread onExit;

    /** Starts a command whose output goes to {@code log}. It is ended with this JVM at the latest. */
    public JavaProcess(ProcessBuilder command, Path log) throws IOException {
        this.log = log;
        this.process = command.directory(log.getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        this.onExit = new Thread(process::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    /** Returns the command that runs {@code main}. */
    public static ProcessBuilder createCommand(
            List<String> flags, List<Path> classPath, String main, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(BIN.resolve("java").toString()));
        command.addAll(flags);
        command.add("-cp");
        command.add(classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
        command.add(main);
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    public long pid() {
        return process.pid();
    }

    public String readLog() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    void requireAlive() throws IOException {
        if (!process.isAlive()) {
            throw new IllegalStateException("A process has ended:\n" + readLog());
        }
    }

    /** Waits for the process to exit with status 0, and returns its output. */
    public String awaitSuccess() throws IOException, InterruptedException {
        if (!process.waitFor(FlinkCluster.TIMEOUT.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
            throw new IllegalStateException("A process failed or did not end:\n" + readLog());
        }
        return readLog();
    }

    public List<String> listThreadNames() throws IOException {
        return THREAD.matcher(runJcmd("Thread.print"))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** Collects garbage, and counts what is left. */
    public HeapHistogram takeHeapHistogram() throws IOException {
        return new HeapHistogram(runJcmd("GC.class_histogram"));
    }

    /** Collects garbage, and lists the classes that are still loaded. */
    public String listLoadedClasses() throws IOException {
        runJcmd("GC.run");
        return runJcmd("VM.classloaders show-classes=true");
    }

    /** Returns the local address of each listening socket, in the kernel's hexadecimal form. */
    public Set<String> listListeningSockets() throws IOException {
        Set<String> open = listOpenFiles();
        Set<String> addresses = new TreeSet<>();
        for (String table : List.of("net/tcp", "net/tcp6")) {
            if (Files.exists(resolveProcFile(table))) {
                Files.readAllLines(resolveProcFile(table)).stream()
                        .map(line -> line.strip().split(" +", -1))
                        .filter(fields -> fields[3].equals(LISTENING) && open.contains("socket:[" + fields[9] + "]"))
                        .forEach(fields -> addresses.add(fields[1]));
            }
        }
        return addresses;
    }

    /** Kills the process, which gets no chance to clean up. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        Runtime.getRuntime().removeShutdownHook(onExit);
    }

    private Set<String> listOpenFiles() throws IOException {
        Set<String> targets = new HashSet<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(resolveProcFile("fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    targets.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException e) {
                    // Closed since the listing.
                }
            }
        }
        return targets;
    }

    private Path resolveProcFile(String name) {
        return Path.of("/proc", String.valueOf(pid()), name);
    }

    private String runJcmd(String command) throws IOException {
        Process jcmd = new ProcessBuilder(
                        BIN.resolve("jcmd").toString(), "-J-XX:TieredStopAtLevel=1", String.valueOf(pid()), command)
                .redirectErrorStream(true)
                .start();
        try (InputStream in = jcmd.getInputStream()) {
            String output = new String(in.readAllBytes(), UTF_8);
            if (jcmd.onExit().join().exitValue() != 0) {
                throw new IOException("jcmd " + command + " failed: " + output);
            }
            return output;
        }
    }

    /** A histogram of the live objects. */
    public record HeapHistogram(String histogram) {
        public long instances(String className) {
            return sum("(?m)^ *\\d+: +(\\d+) +\\d+ +" + Pattern.quote(className) + "(?: |$)");
        }

        public long bytes() {
            return sum("(?m)^Total +\\d+ +(\\d+)");
        }

        private long sum(String regex) {
            return Pattern.compile(regex)
                    .matcher(histogram)
                    .results()
                    .mapToLong(match -> Long.parseLong(match.group(1)))
                    .sum();
        }
    }
}

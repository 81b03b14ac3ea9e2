package io.piececast.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.benchmarks.Commands;
import io.piececast.benchmarks.Hosts;
import io.piececast.benchmarks.Sample;
import io.piececast.benchmarks.SystemUnderTest;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The flink module's {@code TableBenchmark} in a process of its own, with its cluster. Flink's jars cannot share a class path
 * with Spark's.
 */
final class FlinkBenchmarkProcess implements AutoCloseable {
    private static final int EXIT_TIMEOUT_SECONDS = 30;

    private static boolean compiled;

    private final Process process;
    private final PrintStream requests;
    private final BufferedReader replies;

    FlinkBenchmarkProcess(String placement, int entryCount, List<String> taskManagerFlags) throws IOException {
        Path root = findCheckoutRoot();
        compileOnce(root);
        Path target = root.resolve("flink/target");
        String classPath = String.join(
                File.pathSeparator,
                target.resolve("test-classes").toString(),
                target.resolve("classes").toString(),
                Files.readString(target.resolve("test.classpath")).strip());
        List<String> command = new ArrayList<>();
        command.add(Hosts.JAVA_EXECUTABLE);
        command.addAll(
                List.of("-cp", classPath, "io.piececast.flink.bench.TableBenchmark", placement, "" + entryCount));
        command.addAll(taskManagerFlags);
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = new PrintStream(process.getOutputStream(), true, UTF_8);
        replies = process.inputReader(UTF_8);
    }

    Sample run(SystemUnderTest contender) throws IOException {
        requests.println(contender.name());
        String line = replies.readLine();
        if (line == null) {
            throw new IOException("The Flink job failed; its error is above");
        }
        return Sample.parse(line);
    }

    @Override
    public void close() {
        List<ProcessHandle> cluster = process.descendants().toList();
        requests.close();
        process.onExit()
                .completeOnTimeout(process, EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join()
                .destroyForcibly();
        cluster.forEach(ProcessHandle::destroyForcibly);
    }

    /** Not in bin/piececast, so that the other cases need no Flink. */
    private static synchronized void compileOnce(Path root) {
        if (!compiled) {
            Commands.run("mvn", "-B", "-q", "-f", root.toString(), "-pl", "flink", "-am", "-Dquick", "test-compile");
            compiled = true;
        }
    }

    /** These classes are directly in benchmarks/target, as a jar or a directory. */
    private static Path findCheckoutRoot() throws IOException {
        try {
            URL classes = FlinkBenchmarkProcess.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation();
            return Path.of(classes.toURI()).resolve("../../..").normalize();
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}

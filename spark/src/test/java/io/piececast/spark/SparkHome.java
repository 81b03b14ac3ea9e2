package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Spark installation made of the jars that Maven has collected. Its applications stay on loopback. */
final class SparkHome {
    static final Path PLUGIN = Path.of("target/piececast-spark.jar").toAbsolutePath();

    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final Duration PROCESS_TIMEOUT = Duration.ofMinutes(10);

    private final Path home;

    /** {@code jars} chooses among the collected ones by name. */
    SparkHome(String name, String version, Predicate<String> jars) throws IOException {
        home = Path.of("target/applications", name + "-" + version).toAbsolutePath();
        if (Files.exists(home)) {
            MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        for (String directory : List.of("jars", "conf", "scratch")) {
            Files.createDirectories(home.resolve(directory));
        }
        try (DirectoryStream<Path> collected = Files.newDirectoryStream(
                Path.of("target/homes", version, "jars").toAbsolutePath(),
                jar -> jars.test(jar.getFileName().toString()))) {
            for (Path jar : collected) {
                Files.createSymbolicLink(home.resolve("jars").resolve(jar.getFileName()), jar);
            }
        }
        Files.createFile(home.resolve("RELEASE"));
        Files.writeString(home.resolve("conf/log4j2.properties"), """
                rootLogger.level = warn
                rootLogger.appenderRef.err.ref = err
                logger.own.name = io.piececast
                logger.own.level = info
                appender.err.type = Console
                appender.err.name = err
                appender.err.target = SYSTEM_ERR
                appender.err.layout.type = PatternLayout
                appender.err.layout.pattern = %d{mm:ss.SSS} %p %c: %m%n
                """);
        String flags = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=512m -Xmn256m -Djava.io.tmpdir="
                + home.resolve("scratch");
        Files.write(
                home.resolve("conf/spark-defaults.conf"),
                List.of(
                        "spark.master local",
                        "spark.driver.host 127.0.0.1",
                        "spark.test.home " + home,
                        "spark.ui.enabled false",
                        "spark.piececast.release.timeout 30s",
                        "spark.deploy.maxExecutorRetries 3",
                        "spark.master.rest.enabled false",
                        "spark.driver.extraJavaOptions " + flags,
                        // The driver verifies the same classes.
                        "spark.executor.extraJavaOptions -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote "
                                + flags));
    }

    /** Returns a Spark as it is shipped, without its tests. */
    static SparkHome of(String name, String version) throws IOException {
        return new SparkHome(name, version, jar -> !jar.endsWith("-tests.jar") && !jar.startsWith("scalatest"));
    }

    Path path() {
        return home;
    }

    /** Does what {@code bin/spark-submit} does, with the plugin named as a user would, and returns the driver's log. */
    String submit(List<Path> moreJars, List<String> arguments) throws IOException, InterruptedException {
        List<String> launcher = new ArrayList<>(List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                home.resolve("jars") + "/*",
                "org.apache.spark.launcher.Main",
                "org.apache.spark.deploy.SparkSubmit",
                "--jars",
                Stream.concat(Stream.of(PLUGIN), moreJars.stream())
                        .map(Path::toString)
                        .collect(Collectors.joining(",")),
                "--conf",
                "spark.plugins=io.piececast.spark.PiececastPlugin"));
        launcher.addAll(arguments);
        String printed = run(launcher, "command");
        return run(List.of(printed.substring(printed.indexOf("\0\n") + 2).split("\0")), "driver.log");
    }

    private String run(List<String> command, String output) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(output).toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("SPARK_") || name.startsWith("PIECECAST_"));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "SPARK_HOME",
                        home.toString(),
                        "SPARK_SCALA_VERSION",
                        "2.13",
                        "SPARK_LOCAL_IP",
                        "127.0.0.1"));
        Process process = builder.start();
        try {
            assertThat(process.waitFor(PROCESS_TIMEOUT.toSeconds(), TimeUnit.SECONDS))
                    .as("ended in time; see %s", home.resolve(output))
                    .isTrue();
            return Files.readString(home.resolve(output));
        } finally {
            List<ProcessHandle> executors = process.descendants().toList();
            process.destroyForcibly();
            executors.forEach(ProcessHandle::destroyForcibly);
        }
    }
}

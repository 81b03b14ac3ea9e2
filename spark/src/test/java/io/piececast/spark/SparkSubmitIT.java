package io.piececast.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.examples.tasks.BroadcastFilter;
import io.piececast.tasks.ClusterContract;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Submits the cases as an application, with the shaded jar in {@code --jars}, and reports each as a test. */
class SparkSubmitIT {
    /** Classes with the same {@link SparkSetup} are adjacent, and the stock results are computed first. */
    private static final String CASES = System.getProperty(
            "cases", "Stock,AddedFile,Ui,DefaultSettings,SparkCluster,SqlCluster,Hardened,SqlJoin,Local");

    @TestFactory
    Stream<DynamicTest> onSpark43() throws Exception {
        return submit(SparkHome.of("cases", "4.3.0"), CASES, List.of());
    }

    @TestFactory
    Stream<DynamicTest> onSpark42() throws Exception {
        return submit(SparkHome.of("cases", "4.2.1"), "Local", List.of());
    }

    @Tag("heavy")
    @TestFactory
    Stream<DynamicTest> onSpark42WithExecutors() throws Exception {
        return submit(
                SparkHome.of("executor-cases", "4.2.1"),
                "Stock,AddedFile,Ui,DefaultSettings,SparkCluster,Hardened",
                List.of());
    }

    @Tag("heavy")
    @TestFactory
    Stream<DynamicTest> sqlOnSpark43() throws Exception {
        return submit(SparkHome.of("sql-cases", "4.3.0"), "SqlFull,SqlFault", List.of());
    }

    @Tag("heavy")
    @TestFactory
    Stream<DynamicTest> sqlOnSpark42() throws Exception {
        return submit(SparkHome.of("sql-cases", "4.2.1"), "SqlJoin,SqlFull,SqlCluster", List.of());
    }

    @TestFactory
    Stream<DynamicTest> onASparkWhoseFieldHasAnotherName() throws Exception {
        SparkHome home = SparkHome.of("missing-field", "4.3.0");
        Path changed = renameMember(home, "core", "broadcast/BroadcastManager", "broadcastFactory", "broadcastFoundry");
        Stream<DynamicTest> cases = submit(home, "MissingField", List.of(changed.toString()));
        assertThat(Files.readString(home.path().resolve("driver.log")))
                .containsOnlyOnce("WARN io.piececast.spark: Piececast cannot hook into Spark 4.3.0");
        return cases;
    }

    @Tag("heavy")
    @TestFactory
    Stream<DynamicTest> onASparkWhoseRelationsHaveAnotherMethod() throws Exception {
        SparkHome home = SparkHome.of("changed-relation", "4.3.0");
        Path changed =
                renameMember(home, "sql", "sql/execution/joins/HashedRelation", "maxNumKeysIndex", "maxNumKeysCount");
        Stream<DynamicTest> cases = submit(home, "ChangedRelation", List.of(changed.toString()));
        assertThat(Files.readString(home.path().resolve("driver.log")))
                .containsOnlyOnce("WARN io.piececast.spark: Piececast cannot map join relations on Spark 4.3.0");
        return cases;
    }

    /** Returns a directory with a copy of one of Spark's classes. The two names must be of one length. */
    private static Path renameMember(SparkHome home, String module, String type, String oldName, String newName)
            throws IOException {
        String name = "org/apache/spark/" + type + ".class";
        Path changed = home.path().resolve("changed");
        try (FileSystem jar =
                FileSystems.newFileSystem(home.path().resolve("jars/spark-" + module + "_2.13-4.3.0.jar"))) {
            String bytes = Files.readString(jar.getPath(name), StandardCharsets.ISO_8859_1);
            Files.createDirectories(changed.resolve(name).getParent());
            Files.writeString(changed.resolve(name), bytes.replace(oldName, newName), StandardCharsets.ISO_8859_1);
        }
        return changed;
    }

    private static Stream<DynamicTest> submit(SparkHome home, String cases, List<String> firstOnClassPath)
            throws Exception {
        String classPath = Stream.concat(
                        firstOnClassPath.stream(),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry -> entry.matches(".*/(junit|assertj|opentest4j|apiguardian)[^/]*\\.jar")))
                .collect(Collectors.joining(File.pathSeparator));
        Path application = home.path().resolve("cases.jar");
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(
                        System.out,
                        System.err,
                        "cf",
                        application.toString(),
                        "-C",
                        getCodeLocation(SparkTestRunner.class).toString(),
                        ".");
        List<String> arguments = new ArrayList<>(List.of(
                "--driver-class-path",
                classPath,
                "--conf",
                "spark.executor.extraClassPath=" + classPath,
                "--class",
                SparkTestRunner.class.getName(),
                application.toString()));
        Stream.of(cases.split(",")).forEach(name -> arguments.add("io.piececast.spark." + name + "Cases"));
        String log = home.submit(
                List.of(getCodeLocation(ClusterContract.class), getCodeLocation(BroadcastFilter.class)), arguments);

        Path results = home.path().resolve(SparkTestRunner.RESULTS);
        assertThat(results).as(log).exists();
        Properties failures = new Properties();
        failures.load(new StringReader(Files.readString(results)));
        for (String name : cases.split(",", -1)) {
            assertThat(failures.stringPropertyNames()).anyMatch(test -> test.startsWith(name + "Cases."));
        }
        return failures.stringPropertyNames().stream()
                .sorted()
                .map(test -> DynamicTest.dynamicTest(
                        test,
                        () -> assertThat(failures.getProperty(test)).as(test).isEmpty()));
    }

    private static Path getCodeLocation(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}

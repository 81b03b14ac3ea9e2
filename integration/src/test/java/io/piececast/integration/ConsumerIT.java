package io.piececast.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds an external project against this build, and runs it from the class path, the module path and a shaded jar. */
class ConsumerIT {
    private static final String MAIN = "org.example.App";
    private static final String USES = "org.example.Uses";
    private static final String DENY_UNSAFE = "--sun-misc-unsafe-memory-access=deny";
    private static final String DENY_NATIVE = "--illegal-native-access=deny";
    private static final String[] NATIVE_CLASSES = {
        "net.jpountz.lz4.LZ4JNI", "io.piececast.codec.zstd.NativeZstdBackend"
    };
    private static final String JAVA_ZSTD_CLASS = "io.piececast.codec.zstd.frame.FrameDecoder";

    @TempDir
    static Path workDirectory;

    private static Path project;
    private static String jars;

    @BeforeAll
    static void buildConsumer() throws Exception {
        project = workDirectory.resolve("consumer");
        Path template = Path.of("src/test/consumer");
        try (Stream<Path> files = Files.walk(template)) {
            for (Path file : files.toList()) {
                Files.copy(file, project.resolve(template.relativize(file)));
            }
        }
        Files.copy(
                Checkout.ROOT.resolve(".mvn/jvm.config"),
                Files.createDirectory(project.resolve(".mvn")).resolve("jvm.config"));
        installArtifact("parent", Checkout.ROOT.resolve("pom.xml"), "pom");
        installArtifact("bom", Checkout.ROOT.resolve("bom/pom.xml"), "pom");
        for (String library : Checkout.listLibraries()) {
            installArtifact(library, Checkout.ROOT.resolve(library).resolve("pom.xml"), "pom");
            installArtifact(library, Checkout.getJar(library), "jar");
        }
        // Everything else is copied from the repository of this build, which is not modified.
        Path settings = Files.writeString(
                workDirectory.resolve("settings.xml"),
                "<settings><mirrors><mirror><id>build</id><mirrorOf>*</mirrorOf><url>"
                        + Path.of(System.getProperty("build.repository")).toUri()
                        + "</url></mirror></mirrors></settings>");
        runCommand(List.of(
                Path.of(System.getProperty("build.maven"), "bin", File.separatorChar == '/' ? "mvn" : "mvn.cmd")
                        .toString(),
                "--batch-mode",
                "--offline",
                "--settings=" + settings,
                "--global-settings=" + settings,
                "-Daether.offline.protocols=file",
                "-Dmaven.repo.local=" + workDirectory.resolve("repository"),
                "-Dpiececast.version=" + Checkout.VERSION,
                "-Dmdep.outputFile=target/jars",
                "dependency:build-classpath",
                "compiler:compile",
                "jar:jar",
                "shade:shade"));
        jars = "target/consumer-1.jar" + File.pathSeparator + Files.readString(project.resolve("target/jars"));
    }

    @Test
    void theStarterBringsNoTestLibraryAndNoOptionalPlugin() {
        assertThat(jars)
                .contains("piececast-transport-netty", "piececast-codec-zstd", "piececast-table")
                .doesNotContain("assertj", "jupiter", "testkit", "aeron", "fory", "slf4j");
    }

    @Test
    void runsOnTheClassPath() throws Exception {
        assertBroadcasts("-cp", jars, MAIN);
    }

    @Test
    void runsOnTheModulePath() throws Exception {
        assertBroadcasts("--module-path", jars, "--module", "org.example/" + MAIN);
    }

    @Test
    void runsFromAShadedJar() throws Exception {
        assertBroadcasts("-cp", "target/shaded.jar", MAIN);
    }

    @Test
    void withNoFlagsEveryUseRunsInJavaOnEitherPath() throws Exception {
        assertRunsInJava("-cp", jars, USES);
        assertRunsInJava("--module-path", jars, "--module", "org.example/" + USES);
    }

    @Test
    void withNativeAccessAndUnsafeDeniedEveryUseRunsOnEitherPath() throws Exception {
        assertRunsInJava(DENY_NATIVE, DENY_UNSAFE, "-cp", jars, USES);
        assertRunsInJava(DENY_NATIVE, DENY_UNSAFE, "--module-path", jars, "--module", "org.example/" + USES);
    }

    @Test
    void theFlagEnablesNativeCodeOnTheClassPath() throws Exception {
        assertRunsNatively("--enable-native-access=ALL-UNNAMED", DENY_UNSAFE, "-cp", jars, USES);
    }

    @Test
    void theFlagEnablesNativeCodeOnTheModulePath() throws Exception {
        assertRunsNatively(
                "--enable-native-access=io.piececast.runtime,io.piececast.files,io.piececast.codec.zstd,org.lz4.java,com.github.luben.zstd_jni",
                DENY_NATIVE,
                "--module-path",
                jars,
                "--module",
                "org.example/" + USES);
    }

    @Test
    void theManifestEnablesNativeCodeInAnExecutableJar() throws Exception {
        assertRunsNatively("-jar", "target/shaded.jar");
    }

    private static void assertRunsInJava(String... arguments) throws Exception {
        assertThat(runUses(arguments)).contains(JAVA_ZSTD_CLASS).doesNotContain(NATIVE_CLASSES);
    }

    private static void assertRunsNatively(String... arguments) throws Exception {
        assertThat(runUses(arguments)).contains(NATIVE_CLASSES).doesNotContain(JAVA_ZSTD_CLASS);
    }

    /** Checks that the results are all that the JVM prints, and returns the names of the loaded codec classes. */
    private static List<String> runUses(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Checkout.JAVA_EXECUTABLE,
                "-XX:TieredStopAtLevel=1",
                "-Xlog:class+load:file=classes.log:none:filecount=0"));
        command.addAll(List.of(arguments));
        command.addAll(List.of("codec=lz4", "codec=zstd", "codec=none"));
        assertThat(runCommand(command).lines())
                .containsExactly(
                        "codec=lz4: " + Checkout.USES_OUTPUT,
                        "codec=zstd: " + Checkout.USES_OUTPUT,
                        "codec=none: " + Checkout.USES_OUTPUT);
        return Files.readAllLines(project.resolve("classes.log")).stream()
                .map(line -> line.split(" ", 2)[0])
                .filter(name -> name.contains("lz4") || name.contains("zstd"))
                .toList();
    }

    /** The output must be just this: no warning from the JVM, and no log line. */
    private static void assertBroadcasts(String... arguments) throws Exception {
        List<String> java = Stream.concat(
                        Stream.of(Checkout.JAVA_EXECUTABLE, "-XX:TieredStopAtLevel=1"), Stream.of(arguments))
                .toList();
        // The origin gets the receiver's command as its arguments.
        List<String> command = new ArrayList<>(java);
        command.addAll(java);
        assertThat(runCommand(command).lines())
                .containsExactly(
                        "50000 cities, the last City[name=c49999, people=49999]", "The receiver exited with 0");
    }

    private static void installArtifact(String module, Path file, String extension) throws IOException {
        String name = "piececast-" + module;
        Path directory = workDirectory.resolve(Path.of("repository", "io", "piececast", name, Checkout.VERSION));
        Files.copy(file, Files.createDirectories(directory).resolve(name + "-" + Checkout.VERSION + "." + extension));
    }

    private static String runCommand(List<String> command) throws Exception {
        Path output = workDirectory.resolve("output");
        Process process = new ProcessBuilder(command)
                .directory(project.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean succeeded = process.waitFor(150, TimeUnit.SECONDS) && process.exitValue() == 0;
            String outputText = Files.readString(output);
            assertThat(succeeded)
                    .withFailMessage("%s failed:%n%s", command.get(0), outputText)
                    .isTrue();
            return outputText;
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}

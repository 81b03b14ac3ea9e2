package io.piececast.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In a JVM that denies native access and Unsafe, each optional plugin works or names its flag, and nothing warns. */
class OptionalPluginFlagsIT {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    static Path directory;

    @BeforeAll
    static void compileProgram() {
        String source = "src/test/consumer/src/main/java/org/example/Uses.java";
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", CLASS_PATH, "-d", directory.toString(), source))
                .isZero();
    }

    @Test
    void withNoPackageOpenEachNamesItsFlagAtOpen() throws Exception {
        assertThat(runUses(List.of(), "transport=aeron", "serializer=fory", "serializer=fst"))
                .allMatch(line -> line.contains(" does not open: "))
                .satisfiesExactly(
                        aeron -> assertThat(aeron).contains("--add-opens java.base/jdk.internal.misc=ALL-UNNAMED"),
                        fory -> assertThat(fory).contains("--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"),
                        fst -> assertThat(fst).contains("--add-opens=java.base/java.util=ALL-UNNAMED"));
    }

    @Test
    void withTheirPackagesOpenOnlyFstNeedsUnsafe() throws Exception {
        List<String> flags = new ArrayList<>(List.of("--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"));
        Files.readAllLines(Checkout.ROOT.resolve("bin/jvm.options")).stream()
                .filter(line -> line.startsWith("--add-opens="))
                .forEach(flags::add);

        List<String> lines = runUses(flags, "transport=aeron", "serializer=fory", "serializer=fst", "serializer=fst");

        assertThat(lines)
                .hasSize(4)
                .startsWith("transport=aeron: " + Checkout.USES_OUTPUT, "serializer=fory: " + Checkout.USES_OUTPUT);
        assertThat(lines.subList(2, 4))
                .allSatisfy(fst -> assertThat(fst).contains("does not open", "--sun-misc-unsafe-memory-access=allow"));
    }

    /** Returns the lines of standard output, and fails on any standard error. */
    private static List<String> runUses(List<String> flags, String... settings) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Checkout.JAVA_EXECUTABLE,
                "-XX:TieredStopAtLevel=1",
                "--illegal-native-access=deny",
                "--sun-misc-unsafe-memory-access=deny"));
        command.addAll(flags);
        command.addAll(List.of("-cp", directory + File.pathSeparator + CLASS_PATH, "org.example.Uses"));
        command.addAll(List.of(settings));
        Path stdout = directory.resolve("stdout");
        Path stderr = directory.resolve("stderr");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(stdout.toFile())
                .redirectError(stderr.toFile())
                .start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS))
                    .as("exits in time")
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        assertThat(Files.readString(stderr)).isEmpty();
        assertThat(process.exitValue()).isZero();
        return Files.readAllLines(stdout);
    }
}

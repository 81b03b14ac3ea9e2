package io.piececast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the command as its users do: unpacked somewhere else, through a link on the PATH. */
@DisabledOnOs(OS.WINDOWS)
class ArchiveIT {
    private static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private record CommandResult(int exitCode, String out, String err) {}

    @TempDir
    static Path installDirectory;

    @TempDir
    Path workDirectory;

    @TempDir
    Path tempDirectory;

    @TempDir
    Path logDirectory;

    private final Map<String, String> environment = new HashMap<>();

    @BeforeAll
    static void unpack() throws Exception {
        Path home = Files.createDirectory(installDirectory.resolve("with space"));
        unpackInto(home);
        Files.createSymbolicLink(installDirectory.resolve("piececast"), home.resolve("bin/piececast"));
    }

    static void unpackInto(Path home) throws Exception {
        Process tar = new ProcessBuilder("tar", "xzf", System.getProperty("archive"), "--strip-components=1")
                .directory(home.toFile())
                .start();
        assertThat(tar.waitFor()).isZero();
    }

    @Test
    void demoDeliversAFileAndDeletesItsTemporaryFiles() throws Exception {
        byte[] bytes = new byte[6 << 20];
        new Random(1).nextBytes(bytes);
        Files.write(workDirectory.resolve("my data.bin"), bytes);

        CommandResult demo = runPiececast("demo", "my data.bin", "--receivers", "3");

        assertThat(demo.exitCode()).as(demo.err()).isZero();
        assertThat(demo.out()).contains("SHA-256 " + Hashing.sha256().hashBytes(bytes), "100%", "From the origin");
        assertThat(demo.out().lines().filter(line -> line.endsWith("SHA-256 matches")))
                .hasSize(3);
        assertThat(tempDirectory).isEmptyDirectory();
    }

    @Test
    void demoAcceptsAnEmptyFileAndAFixedPort() throws Exception {
        Files.createFile(workDirectory.resolve("empty"));
        environment.put("PIECECAST_PEER_PORT", FreePorts.findPort());

        CommandResult demo = runPiececast("demo", "empty", "--receivers", "2");

        assertThat(demo.exitCode()).as(demo.err()).isZero();
        assertThat(demo.out()).contains("SHA-256 matches");
    }

    @ParameterizedTest
    @CsvSource({
        "demo absent, 1, absent does not exist",
        "demo ., 1, is not a regular file",
        "demo --receivers 0, 2, --receivers must be from 1",
        "plugins --config absent, 1, absent does not exist",
        "plugin, 2, Did you mean: piececast plugins"
    })
    void invalidInputPrintsItsCauseWithoutAStackTrace(String arguments, int exitCode, String cause) throws Exception {
        CommandResult result = runPiececast(arguments.split(" "));

        assertThat(result.exitCode()).isEqualTo(exitCode);
        assertThat(result.err()).contains(cause).doesNotContain("\tat ");
        assertThat(result.out()).isEmpty();
    }

    @Test
    void theArchivesClassPathRunsTheReadmesExampleAndEveryPlugin() throws Exception {
        String classPath = readClassPath(runPiececast("classpath"));
        Matcher example = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(CHECKOUT.resolve("README.md")));
        assertThat(example.find()).isTrue();
        Files.writeString(workDirectory.resolve("Hello.java"), example.group(1));

        CommandResult hello = run(List.of(JAVA, "--enable-native-access=ALL-UNNAMED", "-cp", classPath, "Hello.java"));

        assertSucceedsQuietly(hello);
        assertThat(hello.out().lines()).containsExactly("Norway");
        assertEveryUseRunsWithEveryPlugin(classPath);
    }

    @Test
    void aCheckoutsClassPathRunsEveryPlugin() throws Exception {
        Path launcher = createCheckout();
        Path target = Files.createDirectories(workDirectory.resolve("checkout/cli/target"));
        for (String name : List.of("piececast-cli.jar", "classpath")) {
            Files.copy(Path.of("target", name), target.resolve(name));
        }
        Files.createFile(target.resolve("built"));

        assertEveryUseRunsWithEveryPlugin(readClassPath(run(List.of(launcher.toString(), "classpath"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_412", "17.0.15", "24"})
    void anOlderJavaIsRejectedWithoutBeingStarted(String version) throws Exception {
        createFailingCommand("jdk/bin/java");
        Files.writeString(
                workDirectory.resolve("jdk/release"), "JAVA_VERSION_DATE=\"2025\"\nJAVA_VERSION=\"" + version + "\"");
        environment.put("JAVA_HOME", workDirectory.resolve("jdk").toString());

        CommandResult result = runPiececast("classpath");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).contains("is Java " + version + ". Install Java 25 or later");
    }

    @Test
    void aCheckoutRejectsAnOlderMavenWithoutStartingIt() throws Exception {
        Path maven = createFailingCommand("maven/bin/mvn");
        Files.createFile(
                Files.createDirectory(workDirectory.resolve("maven/lib")).resolve("maven-core-3.9.11.jar"));
        environment.put("PATH", maven.getParent() + ":" + System.getenv("PATH"));

        CommandResult result = run(List.of(createCheckout().toString(), "classpath"));

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).contains("is Maven 3.9.11", "Maven 3.10 or later");
    }

    @Test
    void pluginsShowsWhereEachSettingCameFrom() throws Exception {
        Files.writeString(
                workDirectory.resolve("my.properties"),
                "\uFEFFpiececast.codec = ZSTD \r\npiececast.block.size=4m\r\npiececast.fetch.stall.timeout=5s\r\n");
        environment.put("PIECECAST_FETCH_STALL_TIMEOUT", "2 min");

        CommandResult plugins = runPiececast("plugins", "--config", "my.properties");

        assertThat(plugins.out().replaceAll(" +", " "))
                .as(plugins.err())
                .contains(
                        "codec lz4, none, zstd*",
                        "piececast.block.size = 4MiB (my.properties, line 2)",
                        "piececast.fetch.stall.timeout = 2min (environment)",
                        "piececast.transport = netty (default)");
    }

    @Test
    void pluginsReportsAllProblemsTogether() throws Exception {
        Files.writeString(
                workDirectory.resolve("piececast.properties"), "piececast.codek=lz4\npiececast.transport=nety\n");

        CommandResult plugins = runPiececast("plugins");

        assertThat(plugins.exitCode()).isEqualTo(1);
        assertThat(plugins.err()).contains("2 problems", "key: piececast.codec", "name: netty");
    }

    @Test
    void invalidJavaHomeIsReported() throws Exception {
        environment.put("JAVA_HOME", workDirectory.toString());

        CommandResult result = runPiececast("classpath");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).contains(workDirectory.toString(), "JAVA_HOME");
    }

    private static String readClassPath(CommandResult result) {
        assertThat(result.out().lines()).as(result.err()).hasSize(1);
        assertThat(result.out()).doesNotContain("picocli", "piececast-cli");
        return result.out().strip();
    }

    private void assertEveryUseRunsWithEveryPlugin(String classPath) throws Exception {
        List<String> settings = List.of(
                "codec=lz4", "codec=zstd", "codec=none", "transport=aeron", "serializer=fst", "serializer=fory");
        Path source =
                Files.createDirectories(workDirectory.resolve("org/example")).resolve("Uses.java");
        Files.copy(CHECKOUT.resolve("integration/src/test/consumer/src/main/java/org/example/Uses.java"), source);
        List<String> command = new ArrayList<>(List.of(
                JAVA,
                "@" + installDirectory.resolve("with space/bin/jvm.options"),
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                source.toString()));
        command.addAll(settings);

        CommandResult uses = run(command);

        assertSucceedsQuietly(uses);
        assertThat(uses.out().lines())
                .containsExactlyElementsOf(settings.stream()
                        .map(setting -> setting + ": country1 country2 weights first second")
                        .toList());
    }

    private static void assertSucceedsQuietly(CommandResult result) {
        assertThat(result.err().lines()).allMatch(line -> line.startsWith("NOTE: Picked up JDK_JAVA_OPTIONS"));
        assertThat(result.exitCode()).isZero();
    }

    /** Returns the launcher of a checkout without sources, in which it cannot start a real build. */
    private Path createCheckout() throws IOException {
        Path bin = Files.createDirectories(workDirectory.resolve("checkout/bin"));
        for (String name : List.of("piececast", "find-java.sh", "launcher.sh", "jvm.options")) {
            Files.copy(CHECKOUT.resolve("bin").resolve(name), bin.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
        }
        Files.createFile(bin.resolveSibling("pom.xml"));
        return bin.resolve("piececast");
    }

    private Path createFailingCommand(String name) throws IOException {
        Path command = workDirectory.resolve(name);
        Files.createDirectories(command.getParent());
        Files.writeString(command, "#!/bin/sh\nexit 99\n");
        return Files.setPosixFilePermissions(command, PosixFilePermissions.fromString("rwx------"));
    }

    private CommandResult runPiececast(String... arguments) throws Exception {
        return run(Stream.concat(Stream.of(installDirectory.resolve("piececast").toString()), Stream.of(arguments))
                .toList());
    }

    private CommandResult run(List<String> command) throws Exception {
        Path out = logDirectory.resolve("out");
        Path err = logDirectory.resolve("err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(workDirectory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment()
                .put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=" + tempDirectory);
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS))
                    .as("exits in time")
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        return new CommandResult(process.exitValue(), Files.readString(out), Files.readString(err));
    }
}

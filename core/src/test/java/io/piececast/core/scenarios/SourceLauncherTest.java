package io.piececast.core.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SourceLauncherTest extends ScenarioSupport {
    /** It reads at the origin, and at a receiver on a new thread and in the common pool. */
    private static final String PROGRAM = """
            import io.piececast.*;
            import java.util.concurrent.*;

            public class Program {
                record City(String name) implements java.io.Serializable {}

                public static void main(String[] args) throws Exception {
                    try (var origin = BroadcastManager.open(); var receiver = BroadcastManager.open()) {
                        Broadcast<City> handle = origin.broadcast(new City("Oslo"));
                        Broadcast<City> copy = receiver.resolve(handle.token());
                        var pooled = new FutureTask<>(copy::value);
                        new Thread(pooled).start();
                        var common = new FutureTask<>(copy::value);
                        ForkJoinPool.commonPool().execute(common);
                        System.out.print(handle.value().name() + " " + pooled.get().name() + " "
                                + (pooled.get() == copy.value() && common.get() == copy.value()));
                    }
                }
            }
            """;

    @Test
    void aSingleFileProgramReadsItsOwnClassesFromAnyThread() throws Exception {
        assertThat(runProgram(PROGRAM)).isEqualTo("Oslo Oslo true");
    }

    @Test
    void aHandleThatIsResolvedInTheCommonPoolReadsTheProgramsClasses() throws Exception {
        assertThat(runProgram("""
                import io.piececast.*;

                record City(String name) implements Serializable {}

                void main() throws Exception {
                    try (var origin = BroadcastManager.open(); var receiver = BroadcastManager.open()) {
                        String token = origin.broadcast(new City("Oslo")).token();
                        var read = new FutureTask<>(() -> receiver.<City>resolve(token).value());
                        ForkJoinPool.commonPool().execute(read);
                        IO.print(read.get().name());
                    }
                }
                """)).isEqualTo("Oslo");
    }

    @Test
    void theReadmesExampleRuns() throws Exception {
        Matcher example = Pattern.compile("```java(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("..", "README.md")));
        assertThat(example.find()).isTrue();
        assertThat(runProgram(example.group(1))).isEqualTo("Norway");
    }

    private String runProgram(String program) throws Exception {
        Path source = Files.writeString(directory.resolve("Program.java"), program);
        Path output = directory.resolve("output");
        Process process = new ProcessBuilder(
                        RemoteJvm.JAVA_EXECUTABLE,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectOutput(output.toFile())
                .start();
        closeAfterTest(process::destroyForcibly);

        assertThat(process.waitFor()).isZero();
        return Files.readString(output).strip();
    }
}

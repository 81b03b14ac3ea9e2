package io.piececast.serializer.fst;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.spi.SerializerProvider;
import io.piececast.testkit.SerializerContract;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FstSerializerTest extends SerializerContract {
    private record LabelledPoint(int x, String label) implements Serializable {}

    private static final class FstPair implements Serializable {
        private static final long serialVersionUID = 1;

        int first = 1;
        int second = 2;
    }

    private static final class Schedule implements Serializable {
        private static final long serialVersionUID = 1;

        ChronoUnit unit;
    }

    @Override
    protected SerializerProvider provider() {
        return new FstSerializerProvider();
    }

    @Test
    void plainValuesAreEncodedByFstAndOthersByTheJdk() throws IOException {
        Object[] plain = {
            new FstPair(),
            new LabelledPoint(1, "a"),
            TimeUnit.DAYS,
            new int[1],
            1.5,
            new HashMap<>(Map.of("a", 1L)),
            new ArrayList<>(List.of('c')),
            new HashSet<>(Set.of(true))
        };
        assertThat(write(plain)[0]).isEqualTo((byte) 'F');
        assertThat(write(new Object[] {plain, new Properties()})[0]).isEqualTo((byte) 'J');
    }

    @Test
    void everyPublicEnumOfJavaBaseIsCopied() throws Exception {
        List<Class<?>> enums;
        try (Stream<Path> files = Files.walk(Path.of(URI.create("jrt:/java.base/java")))) {
            enums = files.map(file ->
                            file.toString().replaceFirst(".*java.base/", "").replace('/', '.'))
                    .filter(name -> name.endsWith(".class"))
                    .<Class<?>>map(name -> Class.forName(Object.class.getModule(), name.replaceFirst(".class$", "")))
                    .filter(type -> type != null && type.isEnum() && Modifier.isPublic(type.getModifiers()))
                    .toList();
        }
        assertThat(enums).contains(ChronoUnit.class, TimeUnit.class);
        for (Class<?> type : enums) {
            Object[] constants = type.getEnumConstants();
            assertThat(copy(constants)).isEqualTo(constants);
            assertThat(copy(new ArrayList<>(List.of(constants)))).containsExactly(constants);
        }
    }

    @Test
    void aJdkClassMayBeAComponentTypeOrTheTypeOfANullField() throws Exception {
        assertThat(copy(new Instant[1])).containsOnlyNulls();
        assertThat(copy(new Schedule()).unit).isNull();
    }

    @Test
    void fieldsOfOneTypeKeepTheirOrderFromCallToCall() throws Exception {
        assertThat(write(new FstPair())).isEqualTo(write(new FstPair()));
        FstPair copy = copy(new FstPair());
        assertThat(List.of(copy.first, copy.second)).containsExactly(1, 2);
    }

    @Test
    @Tag("heavy")
    void aValueTooLargeForFstGoesToTheJdk(@TempDir Path directory) throws Exception {
        long[] large = new long[300_000_000];
        Path file = directory.resolve("value");
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            serializer().write(large, out);
        }
        assertThat(Files.size(file)).isGreaterThan(8L * large.length);
    }

    @Test
    void everyMissingFlagIsListedAndThoseFlagsAreEnough(@TempDir Path directory) throws Exception {
        String suppliedFlag = "--add-opens=java.base/java.lang=ALL-UNNAMED";
        String errorOutput = runInNewJvm(List.of(suppliedFlag), directory);
        assertThat(errorOutput).contains("ConfigException", "java.sql/java.sql").doesNotContain(suppliedFlag);

        List<String> flags = Stream.concat(
                        Stream.of(suppliedFlag), errorOutput.lines().map(String::strip))
                .filter(line -> line.startsWith("--add-opens="))
                .toList();
        assertThat(runInNewJvm(flags, directory)).contains("copied LabelledPoint[x=1, label=a]");
    }

    private static String runInNewJvm(List<String> flags, Path directory) throws Exception {
        List<String> command = new ArrayList<>(flags);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), CopyProcess.class.getName()));
        Path output = directory.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }

    static final class CopyProcess {
        public static void main(String[] arguments) throws Exception {
            System.out.println("copied " + new FstSerializerTest().copy(new LabelledPoint(1, "a")));
        }
    }
}

package io.piececast.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastManager;
import io.piececast.SerializationException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads values of every serializer in a JVM with a filter factory and a small heap, which exits on OutOfMemoryError. */
class RestrictedReceiverTest {
    private static final int HEAP_MIB = 32;

    /** An argument that makes the filter factory ignore each stream's own filter for the next token. */
    private static final String DISCARD_STREAM_FILTER = "discard";

    record AllowedWrapper(Object content) implements Serializable {}

    record Denied() implements Serializable {}

    record Unlisted() implements Serializable {}

    private final List<BroadcastManager> origins = new ArrayList<>();
    private final List<String> tokens = new ArrayList<>();
    private final List<String> expectedResults = new ArrayList<>();

    @Test
    void oversizedArraysAndFilteredClassesAreRejected(@TempDir Path directory) throws Exception {
        long[] oversized = new long[(HEAP_MIB << 20) / Long.BYTES + 1];
        try {
            for (String serializer : List.of("java", "fory", "fst")) {
                origins.add(BroadcastManager.builder()
                        .set("piececast.serializer", serializer)
                        .open());
                publish(new AllowedWrapper(oversized), "raise -Xmx");
                publish(new AllowedWrapper(new Denied()), "Denied");
                publish(new AllowedWrapper(Collections.singleton(new Unlisted())), "Unlisted");
                tokens.add(DISCARD_STREAM_FILTER);
                publish(new AllowedWrapper(Collections.singleton(new Unlisted())), "Unlisted");
                publish(new AllowedWrapper(1L), "accepted");
                if (serializer.equals("java")) {
                    publish(oversized, "raise -Xmx");
                    publish(new long[][] {oversized}, "raise -Xmx");
                    publish(Collections.nCopies(1 << 30, 1L), "accepted");
                    publish(new ArrayList<>(Collections.nCopies(2000, new Denied())), "Denied");
                }
            }
            assertThat(runReceiver(directory.resolve("output")))
                    .zipSatisfy(
                            expectedResults,
                            (result, expected) -> assertThat(result).contains(expected));
        } finally {
            origins.forEach(BroadcastManager::close);
        }
    }

    private void publish(Object value, String expectedResult) {
        tokens.add(origins.getLast().broadcast(value).token());
        expectedResults.add(expectedResult);
    }

    private List<String> runReceiver(Path output) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("--"))
                .forEach(command::add);
        Collections.addAll(command, "-Xmx" + HEAP_MIB + "m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1");
        Collections.addAll(
                command, "-cp", System.getProperty("java.class.path"), RestrictedReceiverMain.class.getName());
        command.addAll(tokens);
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(output)).isZero();
            return Files.readAllLines(output).stream()
                    .filter(line -> line.startsWith("result: "))
                    .toList();
        } finally {
            process.destroyForcibly();
        }
    }

    static final class RestrictedReceiverMain {
        public static void main(String[] tokens) {
            ObjectInputFilter jvmFilter =
                    ObjectInputFilter.rejectFilter(type -> type == Denied.class, ObjectInputFilter.Status.UNDECIDED);
            AtomicBoolean discard = new AtomicBoolean();
            ObjectInputFilter.Config.setSerialFilterFactory(
                    (_, next) -> discard.get() ? jvmFilter : ObjectInputFilter.merge(jvmFilter, next));
            try (BroadcastManager receiver = BroadcastManager.builder()
                    .set(
                            "piececast.serializer.allow",
                            "java.**," + AllowedWrapper.class.getName() + "," + Denied.class.getName())
                    .set("piececast.jmx", "false")
                    .open()) {
                for (String token : tokens) {
                    if (token.equals(DISCARD_STREAM_FILTER)) {
                        discard.set(true);
                        continue;
                    }
                    try {
                        receiver.resolve(token).value();
                        System.out.println("result: accepted");
                    } catch (SerializationException e) {
                        System.out.println("result: " + e.getMessage());
                    }
                    discard.set(false);
                }
            }
        }
    }
}

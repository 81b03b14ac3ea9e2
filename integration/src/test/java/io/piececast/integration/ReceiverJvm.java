package io.piececast.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.BroadcastException;
import io.piececast.BroadcastManager;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A JVM with default settings that reads each token from its standard input, and prints one line for it. */
final class ReceiverJvm implements AutoCloseable {
    private final Process process;

    ReceiverJvm(Predicate<String> jarFilter) throws IOException {
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(jarFilter)
                .collect(Collectors.joining(File.pathSeparator));
        process = new ProcessBuilder(
                        Checkout.JAVA_EXECUTABLE,
                        "@" + Checkout.ROOT.resolve("bin/jvm.options"),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        ReceiverMain.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** A value of several pieces, with a shared reference. */
    @SuppressWarnings("ArrayRecordComponent") // isIntact compares its elements.
    record CityIndex(String name, Map<String, IndexedCity> cities, IndexedCity capital, double[] heights)
            implements Serializable {
        static CityIndex of(String name) {
            Random random = new Random(name.hashCode());
            Map<String, IndexedCity> cities = new HashMap<>();
            for (int i = 0; i < 20_000; i++) {
                cities.put("city " + i, new IndexedCity("Tromsø " + i, random.nextInt()));
            }
            return new CityIndex(
                    name, cities, cities.get("city 7"), random.doubles(20_000).toArray());
        }

        boolean isIntact() {
            CityIndex expected = of(name);
            return cities.equals(expected.cities)
                    && capital == cities.get("city 7")
                    && Arrays.equals(heights, expected.heights);
        }
    }

    record IndexedCity(String name, int population) implements Serializable {}

    static final class ReceiverMain {
        private ReceiverMain() {}

        public static void main(String[] args) {
            try (BroadcastManager manager = BroadcastManager.open()) {
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                        .lines()
                        .forEach(token -> {
                            try {
                                CityIndex index =
                                        manager.<CityIndex>resolve(token).value();
                                System.out.println(index.name() + (index.isIntact() ? " is intact" : " is corrupt"));
                            } catch (BroadcastException e) {
                                System.out.println(e.toString().replace('\n', ' '));
                            }
                        });
            }
        }
    }

    CompletableFuture<String> read(String token) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        process.outputWriter(UTF_8).append(token).append('\n').flush();
                        return process.inputReader(UTF_8).readLine();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new Thread(task).start());
    }

    @Override
    public void close() throws IOException, InterruptedException {
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(30, TimeUnit.SECONDS))
                    .as("whether the receiver exits by itself")
                    .isTrue();
            assertThat(process.exitValue()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}

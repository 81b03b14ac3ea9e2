package io.piececast.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Runs short system commands. */
public final class Commands {
    private Commands() {}

    /** Returns the command's output, or throws an exception that contains it if the exit status is not 0. */
    public static String run(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try (InputStream in = process.getInputStream()) {
                String output = new String(in.readAllBytes(), UTF_8);
                if (process.onExit().join().exitValue() != 0) {
                    throw new IllegalStateException("'" + String.join(" ", command) + "' failed: " + output.strip());
                }
                return output;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

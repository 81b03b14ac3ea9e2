package io.piececast.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A minimal engine: runs a class in other JVMs, and passes each a token. */
final class Workers {
    private Workers() {}

    /** Starts one JVM for each argument, and returns when all have succeeded. */
    static void run(Class<?> worker, String token, String... arguments) throws IOException, InterruptedException {
        List<Process> processes = new ArrayList<>();
        try {
            for (String argument : arguments) {
                Process process = start(worker, argument);
                processes.add(process);
                // A token is a secret, and other users can see a command line.
                try (OutputStream in = process.getOutputStream()) {
                    in.write(token.getBytes(UTF_8));
                }
            }
            for (Process process : processes) {
                process.getInputStream().transferTo(System.out);
                if (process.waitFor() != 0) {
                    throw new IOException("A worker failed with exit code " + process.exitValue());
                }
            }
        } finally {
            processes.forEach(Process::destroy);
        }
    }

    /** In a worker, returns the token from standard input. */
    static String readToken() throws IOException {
        return new String(System.in.readAllBytes(), UTF_8);
    }

    /** Starts one JVM, which the caller must terminate. */
    static Process start(Class<?> worker, String argument) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("--add-opens") || flag.startsWith("--enable-native-access"))
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), worker.getName(), argument));
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }
}

package io.piececast.benchmarks;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds command lines for {@code bin/piececast}, for the cases that time it. */
public final class LauncherCommands {
    private static final String PATH = Path.of(System.getProperty("benchmarks.launcher", "bin/piececast"))
            .toAbsolutePath()
            .toString();

    private LauncherCommands() {}

    /** Returns the launcher's path, followed by {@code arguments}. */
    public static List<String> buildCommand(String... arguments) {
        return Stream.concat(Stream.of(PATH), Stream.of(arguments)).toList();
    }

    /** Runs a subcommand on this machine, and waits for it. In a checkout, that builds the command first. */
    public static void runSubcommand(String subcommand) {
        Commands.run(PATH, subcommand);
    }

    /** Returns the variables that select this JDK and add {@code flags}, with {@code {name}} as {@code jvmName}. */
    public static Map<String, String> buildEnvironment(String jvmName, List<String> flags) {
        Map<String, String> environment = new HashMap<>(Map.of("JAVA_HOME", System.getProperty("java.home")));
        if (!flags.isEmpty()) {
            environment.put(
                    "JDK_JAVA_OPTIONS",
                    flags.stream()
                            .map(flag -> '"' + flag.replace("{name}", jvmName) + '"')
                            .collect(Collectors.joining(" ")));
        }
        return environment;
    }
}

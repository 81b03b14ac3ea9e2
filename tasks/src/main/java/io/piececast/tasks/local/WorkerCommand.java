package io.piececast.tasks.local;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The command line of a worker: the driver's Java, classes and language flags. It holds no secret. */
final class WorkerCommand {
    private static final List<String> INHERITED_OPTION_PREFIXES = List.of(
            "--add-opens",
            "--add-exports",
            "--enable-preview",
            "--enable-native-access",
            "--sun-misc-unsafe-memory-access",
            "-ea",
            "-enableassertions",
            "-da",
            "-disableassertions",
            "-Xss",
            "-Dfile.encoding=",
            "-Duser.");

    private WorkerCommand() {}

    static List<String> of(int workerCount, List<String> jvmOptions) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // Together the workers may take half of the memory, where each JVM would by default take a quarter.
        command.add("-XX:MaxRAMPercentage=" + 50.0 / Math.max(2, workerCount));
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> INHERITED_OPTION_PREFIXES.stream().anyMatch(option::startsWith))
                .forEach(command::add);
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", buildClassPath(), WorkerMain.class.getName()));
        return command;
    }

    /** Under a launcher such as Maven's exec:java, Piececast comes from a loader of its own, not the class path. */
    private static String buildClassPath() {
        List<String> entries = new ArrayList<>();
        for (ClassLoader loader = WorkerMain.class.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader urls) {
                entries.addAll(
                        0,
                        Stream.of(urls.getURLs())
                                .filter(url -> url.getProtocol().equals("file"))
                                .map(WorkerCommand::toFilePath)
                                .toList());
            }
        }
        entries.add(System.getProperty("java.class.path", ""));
        ModuleLayer.boot().configuration().modules().stream()
                .flatMap(module -> module.reference().location().stream())
                .filter(location -> location.getScheme().equals("file"))
                .forEach(location -> entries.add(Path.of(location).toString()));
        entries.removeIf(String::isEmpty);
        return String.join(File.pathSeparator, entries);
    }

    private static String toFilePath(URL url) {
        try {
            return Path.of(url.toURI()).toString();
        } catch (URISyntaxException e) {
            return url.getPath(); // File.toURL() leaves spaces as they are.
        }
    }
}

package io.piececast.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Print the class path of the library with all its plugins.")
final class ClasspathCommand implements Runnable {
    @Override
    public void run() {
        System.out.println(Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().normalize())
                // jackson-core stays: FST needs it too.
                .filter(jar -> !String.valueOf(jar.getFileName()).matches("(piececast-cli|picocli)\\b.*"))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator)));
    }
}

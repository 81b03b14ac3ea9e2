package io.piececast.cli;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import picocli.CommandLine.TypeConversionException;

/** Converts arguments to paths. The JVM has replaced each byte that the locale cannot decode before any code sees them. */
final class PathArguments {
    private static final char REPLACEMENT_CHARACTER = '\uFFFD';

    private PathArguments() {}

    /** @throws TypeConversionException if the argument lost bytes, and so would name another file */
    static Path parse(String argument) {
        if (argument.indexOf(REPLACEMENT_CHARACTER) >= 0 && !exists(argument)) {
            throw new TypeConversionException(
                    "The path " + argument + " is not valid " + System.getProperty("native.encoding")
                            + ", so Java cannot open it. Rename it, or pass a symbolic link to it.");
        }
        return Path.of(argument);
    }

    private static boolean exists(String argument) {
        try {
            return Files.exists(Path.of(argument), LinkOption.NOFOLLOW_LINKS);
        } catch (InvalidPathException _) {
            return false;
        }
    }
}

package io.piececast.benchmarks.sweep;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Real inputs, from the JDK that runs the benchmark. */
final class JdkFiles {
    private static final Path HOME = Path.of(System.getProperty("java.home"));
    private static final int MIN_WORD_LENGTH = 4;

    private JdkFiles() {}

    /** Returns the first bytes of the JDK's image of classes and resources. */
    static byte[] readImage(int length) {
        try (InputStream in = Files.newInputStream(HOME.resolve("lib/modules"))) {
            return in.readNBytes(length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the runs of printable characters in so many bytes of the image: names, signatures and messages. */
    static List<String> readWords(int imageBytes) {
        byte[] image = readImage(imageBytes);
        List<String> words = new ArrayList<>();
        for (int start = 0, end = 0; end < image.length; end++) {
            if (image[end] < ' ') {
                if (end - start >= MIN_WORD_LENGTH) {
                    words.add(new String(image, start, end - start, ISO_8859_1));
                }
                start = end + 1;
            }
        }
        return words;
    }

    /** Returns the directory of a module's class files. */
    static Path getClassDirectory(String module) {
        return Path.of(java.net.URI.create("jrt:/" + module));
    }
}

package io.piececast.benchmarks.sweep;

import static java.util.Objects.requireNonNull;

import io.piececast.benchmarks.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A file or a directory on the origin's disk, broadcast as a map from names to contents, as it must be in Spark.
 *
 * @param isDirectory whether it is the class files of {@code java.sql} and {@code java.xml}, or 32 MiB of the JDK's image
 */
record FileContentsPayload(boolean isDirectory) implements Payload {
    @Override
    public Object build() {
        try {
            Path root = Files.createTempDirectory("source");
            if (!isDirectory) {
                return Files.write(root.resolve("image"), JdkFiles.readImage(32 << 20));
            }
            for (String module : List.of("java.sql", "java.xml")) {
                for (Map.Entry<String, byte[]> file :
                        readTree(JdkFiles.getClassDirectory(module)).entrySet()) {
                    Path copy = root.resolve(module).resolve(file.getKey());
                    Files.createDirectories(copy.getParent());
                    Files.write(copy, file.getValue());
                }
            }
            return root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Object convert(Object built) {
        return readTree((Path) built);
    }

    @Override
    public long probe(Object value) {
        String name = isDirectory ? "java.xml/org/w3c/dom/Node.class" : "";
        return value instanceof Path path
                ? path.resolve(name).toFile().length()
                : ((byte[]) requireNonNull(((Map<?, ?>) value).get(name))).length;
    }

    @Override
    public long checksum(Object value) {
        return Digests.checksum(value instanceof Path path ? readTree(path) : value);
    }

    private static Map<String, byte[]> readTree(Path root) {
        Map<String, byte[]> contents = new HashMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                contents.put(root.relativize(file).toString(), Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return contents;
    }
}

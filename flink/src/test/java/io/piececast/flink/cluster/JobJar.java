package io.piececast.flink.cluster;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Makes a job's jar as Maven Shade does, with the services files merged. */
final class JobJar {
    private JobJar() {}

    static Path write(Path jar, List<Path> sources) throws IOException {
        Map<String, ByteArrayOutputStream> entries = new TreeMap<>();
        for (Path source : sources) {
            if (Files.isDirectory(source)) {
                collect(source, entries);
            } else {
                try (FileSystem zip = FileSystems.newFileSystem(source)) {
                    collect(zip.getPath("/"), entries);
                }
            }
        }
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            out.setLevel(Deflater.BEST_SPEED);
            for (var entry : entries.entrySet()) {
                out.putNextEntry(new ZipEntry(entry.getKey()));
                entry.getValue().writeTo(out);
            }
        }
        return jar;
    }

    private static void collect(Path root, Map<String, ByteArrayOutputStream> entries) throws IOException {
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                String name = root.relativize(file).toString();
                boolean services = name.startsWith("META-INF/services/");
                if (services || !(name.startsWith("META-INF/") || entries.containsKey(name))) {
                    ByteArrayOutputStream bytes = entries.computeIfAbsent(name, key -> new ByteArrayOutputStream());
                    Files.copy(file, bytes);
                    if (services) {
                        bytes.write('\n');
                    }
                }
            }
        }
    }
}

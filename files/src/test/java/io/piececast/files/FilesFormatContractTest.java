package io.piececast.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginKind;
import io.piececast.spi.SourceFile;
import io.piececast.spi.ValueFormat;
import io.piececast.testkit.FileFormatContract;
import io.piececast.testkit.PluginRig;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class FilesFormatContractTest extends FileFormatContract {
    @TempDir
    Path workDirectory;

    @BeforeEach
    void createSources() throws IOException {
        Path inner = Files.createDirectories(workDirectory.resolve("directory/inner"));
        Files.writeString(inner.resolve("file"), "text");
        Files.createSymbolicLink(inner.resolveSibling("link"), Path.of("inner/file"));
        byte[] bytes = new byte[100_000];
        new SplittableRandom(1).nextBytes(bytes);
        Files.write(workDirectory.resolve("file"), bytes);
    }

    @Test
    void aFactoryThatKeepsNoFilesGetsACopyUntilItCloses() throws Exception {
        Path source = workDirectory.resolve("directory");
        Path copy;
        try (PluginRig rig = new PluginRig()) {
            ValueFormat format = rig.create(PluginKind.FORMAT, new FilesFormatProvider(), new Properties());
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            format.write(new SourceFile(source), bytes, null);
            copy = (Path) format.read(new ByteArrayInputStream(bytes.toByteArray()), null);
            assertThat(describeTree(copy)).isEqualTo(describeTree(source));
        }
        assertThat(copy.getParent().getParent()).doesNotExist();
    }

    @Override
    protected FormatProvider provider() {
        return new FilesFormatProvider();
    }

    @Override
    protected List<Object> samples() {
        return List.of(
                new SourceFile(workDirectory.resolve("directory")), new SourceFile(workDirectory.resolve("file")));
    }

    @Override
    protected boolean isCopy(Object original, Object copy) {
        try {
            return describeTree(((SourceFile) original).path()).equals(describeTree((Path) copy));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<Path, String> describeTree(Path root) throws IOException {
        Map<Path, String> entries = new HashMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                entries.put(root.getParent().relativize(path), describeEntry(path));
            }
        }
        return entries;
    }

    private static String describeEntry(Path path) throws IOException {
        if (Files.isSymbolicLink(path)) {
            return "link to " + Files.readSymbolicLink(path);
        }
        return Files.isDirectory(path)
                ? "directory"
                : (Files.isExecutable(path) ? "executable " : "file ")
                        + MoreFiles.asByteSource(path).hash(Hashing.sha256());
    }
}

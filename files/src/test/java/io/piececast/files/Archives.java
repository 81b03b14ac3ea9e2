package io.piececast.files;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Packs and extracts archives without a manager. */
final class Archives {
    private Archives() {}

    static SourceTree createSource(Path... paths) {
        return new SourceTree(List.of(paths), false);
    }

    static byte[] pack(Path path) throws IOException {
        return pack(createSource(path));
    }

    static byte[] pack(SourceTree source) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        source.write(bytes);
        return bytes.toByteArray();
    }

    /** Makes a read-only copy, as a store does. */
    static TreeView unpack(byte[] archive, Path directory, @Nullable TreeView previous) throws IOException {
        TreeView view = new TreeView();
        ExtractedTree.unpack(
                new ByteArrayInputStream(archive),
                Files.createDirectories(directory),
                view,
                Optional.ofNullable(previous));
        return view;
    }

    /** Makes a copy with the source's attributes, as {@code get} does. */
    static TreeView extract(byte[] archive, Path directory, FileLinker.BaseTree... bases) throws IOException {
        TreeView view = new TreeView();
        new ArchiveExtractor(new ByteArrayInputStream(archive), view)
                .extractInto(
                        Files.createDirectories(directory), AttributePolicy.AS_SOURCE, List.of(bases), (_, _) -> {});
        return view;
    }

    static byte[] readView(TreeView view, long offset, long length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(length));
        view.read(offset, bytes);
        return bytes.array();
    }

    static byte[] createRandomBytes(int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static Path writeFile(Path root, String name, byte[] content) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.write(root.resolve(name), content);
    }

    static List<String> listFiles(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile)
                    .map(path -> root.relativize(path).toString())
                    .sorted()
                    .toList();
        }
    }
}

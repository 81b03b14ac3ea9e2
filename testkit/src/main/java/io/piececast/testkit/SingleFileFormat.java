package io.piececast.testkit;

import static java.util.Objects.requireNonNull;

import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.HostFolder;
import io.piececast.spi.PluginContext;
import io.piececast.spi.SourceFile;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The {@code files} format of suites that lack the real one. It copies one regular file, which closing it deletes. */
final class SingleFileFormat implements FormatProvider, ValueFormat, AutoCloseable {
    private final List<HostFolder> directories = new CopyOnWriteArrayList<>();

    @Override
    public String name() {
        return "files";
    }

    @Override
    public ValueFormat create(PluginContext context) {
        return this;
    }

    @Override
    public boolean accepts(@Nullable Object value) {
        return value instanceof SourceFile source && Files.isRegularFile(source.path());
    }

    @Override
    public void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException {
        Files.copy(((SourceFile) requireNonNull(value)).path(), out);
    }

    @Override
    public Path read(InputStream in, FormatContext context) throws IOException {
        HostFolder directory = HostFolder.temporary();
        directories.add(directory);
        Path copy = directory.path().resolve("copy");
        Files.copy(in, copy);
        return copy;
    }

    @Override
    public void close() {
        directories.forEach(HostFolder::close);
    }
}

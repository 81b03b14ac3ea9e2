package io.piececast.feed.state;

import com.google.common.primitives.Bytes;
import com.google.common.reflect.Reflection;
import io.piececast.config.Config;
import io.piececast.feed.protocol.FeedSecret;
import io.piececast.feed.state.FeedStateWriter.NewVersion;
import io.piececast.feed.support.VersionContentFactory;
import io.piececast.runtime.state.StateDirectory;
import io.piececast.runtime.state.StateSubdirectory;
import io.piececast.spi.PluginContext;
import io.piececast.spi.RetainedStream;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Writes numbered versions of byte arrays to one feed's subdirectory, and reads them back. */
final class StateFixture {
    static final FeedSecret SECRET = FeedSecret.derive("0123456789abcdef0123", "rules");
    static final int VERSION_COUNT = 3;

    enum Layout {
        PLAIN,
        ENCRYPTED,
        UNPACKED
    }

    private record ArrayStream(ByteBuffer bytes) implements RetainedStream {
        @Override
        public String format() {
            return "packed";
        }

        @Override
        public String serializer() {
            return "java";
        }

        @Override
        public long length() {
            return bytes.capacity();
        }

        @Override
        public void read(long offset, ByteBuffer target) {
            target.put(bytes.slice((int) offset, target.remaining()));
        }

        @Override
        public void close() {}
    }

    private static final Map<String, ValueFormat> FORMATS =
            Map.of("packed", new AppendFormat(), "unpacked", new AppendFormat.InFile());

    /** Has the two formats, and no setting. */
    private static final PluginContext PLUGINS = Reflection.newProxy(
            PluginContext.class,
            (_, method, arguments) -> method.getName().equals("config")
                    ? Reflection.newProxy(Config.class, (_, _, _) -> Optional.empty())
                    : FORMATS.get((String) arguments[1]));

    private final StateSubdirectory directory;
    private final FeedStateWriter writer;
    private final String format;
    private final Map<Long, byte[]> valuesByVersion = new HashMap<>();
    private long version;

    /** Continues from what {@code root} holds. */
    StateFixture(Path root, Layout layout, long limitBytes, Runnable beforeWrite) throws IOException {
        this.directory =
                StateDirectory.open(root, Optional.of(limitBytes), beforeWrite).getSubdirectory("feeds", "rules");
        directory.tryLock().orElseThrow().close();
        StoredFeed stored = StoredFeed.read(directory, SECRET)
                .orElse(StoredFeed.createEmpty(directory, SECRET, layout == Layout.ENCRYPTED));
        this.version = stored.findLatestVersion().map(StoredVersion::version).orElse(0L);
        this.writer = new FeedStateWriter(
                stored, new FeedStateWriter.RetentionPolicy(VERSION_COUNT, 2, 1, Set.of(), new ValueUnpacker(PLUGINS)));
        this.format = layout == Layout.UNPACKED ? "unpacked" : "packed";
    }

    static List<Path> listFiles(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }

    Path getPath() {
        return directory.getPath();
    }

    long measureBytes() throws IOException {
        return listFiles(getPath()).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** Returns the last version that was added, or that is being added. */
    long getVersion() {
        return version;
    }

    byte[] getExpectedValue(long number) {
        return valuesByVersion.get(number);
    }

    void addWholeValue(byte[] value) throws IOException {
        addVersion(value, List.of());
    }

    void addChange(byte[] suffix) throws IOException {
        var change = new ChangeStream(
                new UUID(1, version), new ArrayStream(ByteBuffer.wrap(suffix)), new UUID(1, version + 1));
        addVersion(Bytes.concat(valuesByVersion.get(version), suffix), List.of(change));
    }

    /** Reads the directory anew, and decodes each version that it holds. */
    Map<Long, byte[]> restoreVersions() throws IOException {
        Map<Long, byte[]> values = new HashMap<>();
        StoredFeed stored = StoredFeed.read(directory, SECRET).orElse(StoredFeed.createEmpty(directory, SECRET, false));
        ContentRestorer restorer = new ContentRestorer(stored, new VersionContentFactory(PLUGINS, SECRET));
        for (StoredVersion each : stored.listVersions()) {
            values.put(each.version(), (byte[]) restorer.restoreContent(each).createReaderValue());
        }
        return values;
    }

    private void addVersion(byte[] value, List<ChangeStream> changes) throws IOException {
        valuesByVersion.put(++version, value);
        writer.addVersion(new NewVersion(
                new StoredVersion(version, 0, format, new UUID(1, version)),
                changes,
                () -> new ValueSource(format, "java", value.length, out -> out.write(value)),
                Optional.empty()));
    }
}

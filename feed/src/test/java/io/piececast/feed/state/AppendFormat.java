package io.piececast.feed.state;

import com.google.common.primitives.Bytes;
import io.piececast.spi.FeedFormat;
import io.piececast.spi.FileFormat;
import io.piececast.spi.FormatContext;
import io.piececast.spi.Revision;
import io.piececast.spi.RevisionContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Byte arrays, to which a change appends. */
class AppendFormat implements FeedFormat {
    /** The same, read from a file as a table is. */
    static final class InFile extends AppendFormat implements FileFormat {
        @Override
        public void unpack(InputStream in, Path directory, FormatContext context) throws IOException {
            Files.copy(in, directory.resolve("bytes"));
        }

        @Override
        public Object open(Path directory, FormatContext context) throws IOException {
            return Files.readAllBytes(directory.resolve("bytes"));
        }
    }

    private record AppendRevision(Object value) implements Revision {
        @Override
        public Optional<Object> diff(Object next) {
            return Optional.empty();
        }

        @Override
        public Revision patch(Object change, RevisionContext context) {
            return new AppendRevision(Bytes.concat((byte[]) value, (byte[]) change));
        }

        @Override
        public void release(boolean maybeInUse) {}
    }

    @Override
    public boolean accepts(Object value) {
        return value instanceof byte[];
    }

    @Override
    public void write(Object value, OutputStream out, FormatContext context) throws IOException {
        out.write((byte[]) value);
    }

    @Override
    public Object read(InputStream in, FormatContext context) throws IOException {
        return in.readAllBytes();
    }

    @Override
    public Revision adopt(Object value, RevisionContext context) {
        return new AppendRevision(value);
    }
}

package io.piececast.files;

import io.piececast.spi.FeedFormat;
import io.piececast.spi.FormatContext;
import io.piececast.spi.Revision;
import io.piececast.spi.RevisionContext;
import io.piececast.spi.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Writes as {@link FilesFormat} does, but extracts to {@code target}. It is no FileFormat, so the store keeps no copy. */
record DirectExtractionFormat(FilesFormat writer, ExtractionTarget target) implements FeedFormat {
    /** The files belong to the target, so there is nothing to release. */
    private record ExtractedRevision(Path value) implements WholeRevision {
        @Override
        public Object whole() {
            return new SourceFile(value);
        }

        @Override
        public void release(boolean maybeInUse) {}
    }

    @Override
    public boolean accepts(@Nullable Object value) {
        return writer.accepts(value);
    }

    @Override
    public boolean dependsOnClassLoader() {
        return false;
    }

    @Override
    public boolean hasOwnDeltas() {
        return false;
    }

    @Override
    public OptionalLong sizeOf(@Nullable Object value) {
        return writer.sizeOf(value);
    }

    @Override
    public void write(@Nullable Object value, OutputStream out, FormatContext context) throws IOException {
        writer.write(value, out, context);
    }

    @Override
    public Object read(InputStream in, FormatContext context) throws IOException {
        return new DirectExtraction(target, context).read(in);
    }

    @Override
    public Revision adopt(Object value, RevisionContext context) {
        return new ExtractedRevision((Path) value);
    }
}

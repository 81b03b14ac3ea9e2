package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.piececast.spi.FileFormat;
import io.piececast.spi.HostFolder;
import io.piececast.spi.StreamView;
import io.piececast.spi.ValueFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The contract of {@link FileFormat}, in addition to that of any format. Extend it as you would
 * {@link ValueFormatContract}.
 */
public abstract class FileFormatContract extends ValueFormatContract {
    private final List<HostFolder> directories = new CopyOnWriteArrayList<>();

    @AfterEach
    protected final void deleteDirectories() {
        directories.forEach(HostFolder::close);
    }

    @Test
    public void anotherInstanceOpensTheUnpackedAndRenamedDirectory() throws Exception {
        FileFormat origin = createFileFormat();
        for (Object value : getAcceptedSamples(origin)) {
            Path files = unpack(createFileFormat(), new SimulatedInput(write(origin, value), 1021, null));
            assertCopy(value, createFileFormat().open(files, new JdkFormatContext()));
        }
    }

    @Test
    public void aStreamViewReadsBackWhatWasWritten() throws Exception {
        FileFormat format = createFileFormat();
        for (Object value : getAcceptedSamples(format)) {
            byte[] written = write(format, value);
            JdkFormatContext context = new JdkFormatContext();
            var _ = format.open(unpack(format, new SimulatedInput(written)), context);
            assumeFalse(context.views.isEmpty());
            StreamView view = context.views.getLast();
            assertThat(view.length()).isEqualTo(written.length);
            for (int start :
                    List.of(0, Math.min(1, written.length), written.length / 2, Math.max(0, written.length - 3))) {
                ByteBuffer read = ByteBuffer.allocate(written.length - start - (written.length - start) / 3);
                view.read(start, read);
                assertThat(read.flip().mismatch(ByteBuffer.wrap(written, start, read.capacity())))
                        .as("the first mismatch from offset %d", start)
                        .isEqualTo(-1);
            }
        }
    }

    @Test
    public void openingChangesNoFile() throws Exception {
        FileFormat format = createFileFormat();
        for (Object value : getAcceptedSamples(format)) {
            Path files = unpack(format, new SimulatedInput(write(format, value)));
            List<String> before = listFiles(files);
            ContractSupport.runConcurrently(thread -> assertCopy(value, format.open(files, new JdkFormatContext())));
            assertThat(listFiles(files)).as("the files after open()").isEqualTo(before);
        }
    }

    @Test
    public void aValueThatUsesNoPathsOutlivesItsFiles() throws Exception {
        FileFormat format = createFileFormat();
        assumeFalse(format.usesPaths());
        for (Object value : getAcceptedSamples(format)) {
            Path files = unpack(format, new SimulatedInput(write(format, value)));
            Object opened = format.open(files, new JdkFormatContext());
            HostFolder.deleteTree(files);
            assertThat(catchThrowable(() -> assertCopy(value, opened)))
                    .as("what a value gives once its files are deleted")
                    .isNull();
        }
    }

    @Test
    public void aDestroyedValueIsCorrectOrThrows() throws Exception {
        FileFormat format = createFileFormat();
        for (Object value : getAcceptedSamples(format)) {
            Path files = unpack(format, new SimulatedInput(write(format, value)));
            JdkFormatContext context = new JdkFormatContext();
            Object opened = format.open(files, context);
            context.destroyActions.forEach(Runnable::run);
            assertFalse(
                    catchThrowable(() -> assertCopy(value, opened)) instanceof AssertionError,
                    "A destroyed value returned wrong data");
        }
    }

    @Test
    public void aTruncatedStreamIsNeverUnpackedAsAWrongValue() throws Exception {
        FileFormat format = createFileFormat();
        for (Object value : getAcceptedSamples(format)) {
            assertTruncationIsDetected(
                    write(format, value),
                    truncated -> assertCopy(value, format.open(unpack(format, truncated), new JdkFormatContext())));
        }
    }

    @Test
    public void aStreamExceptionPropagatesFromUnpack() throws Exception {
        FileFormat format = createFileFormat();
        IOException failure = new IOException("thrown by the test's stream");
        for (Object value : getAcceptedSamples(format)) {
            byte[] bytes = write(format, value);
            if (bytes.length > 0) {
                assertPropagated(
                        failure,
                        catchThrowable(() -> unpack(format, SimulatedInput.createFailingHalfway(bytes, failure))));
            }
        }
    }

    private FileFormat createFileFormat() {
        ValueFormat format = createFormat();
        assertThat(format).isInstanceOf(FileFormat.class);
        return (FileFormat) format;
    }

    private Path unpack(FileFormat format, SimulatedInput source) throws IOException {
        HostFolder parent = HostFolder.temporary();
        directories.add(parent);
        Path staging = Files.createDirectory(parent.path().resolve("staging"));
        format.unpack(source, staging, new JdkFormatContext());
        return Files.move(staging, parent.path().resolve("value"));
    }

    private static List<String> listFiles(Path directory) throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.sorted().toList()) {
                var attributes = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                lines.add(path + " " + (attributes.isRegularFile() ? Arrays.hashCode(Files.readAllBytes(path)) : 0));
            }
        }
        return lines;
    }
}

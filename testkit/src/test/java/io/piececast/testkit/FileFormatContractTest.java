package io.piececast.testkit;

import static io.piececast.testkit.ContractResults.hasFlaw;

import io.piececast.spi.FileFormat;
import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suite on a correct format, and shows that each flaw fails the test that should detect it. */
class FileFormatContractTest extends FileFormatContract {
    @ParameterizedTest
    @CsvSource({
        "unpacks one read, anotherInstanceOpensTheUnpackedAndRenamedDirectory, differs",
        "unpacks one read, aTruncatedStreamIsNeverUnpackedAsAWrongValue, truncated stream",
        "writes on opening, openingChangesNoFile, after open()",
        "reads by name, aValueThatUsesNoPathsOutlivesItsFiles, files are deleted",
        "zeroes the value, aDestroyedValueIsCorrectOrThrows, wrong data",
        "hides failures, aStreamExceptionPropagatesFromUnpack, replaced"
    })
    void eachFlawIsDetected(String flaw, String testName, String expectedMessage) {
        ContractResults.assertRejected(getClass(), flaw, testName, expectedMessage);
    }

    @Override
    protected FormatProvider provider() {
        return new FlawedFileFormat();
    }

    @Override
    protected boolean isCopy(Object original, Object copy) {
        try {
            return super.isCopy(original, copy instanceof Path file ? Files.readAllBytes(file) : copy);
        } catch (IOException e) {
            return false;
        }
    }

    private static final class FlawedFileFormat implements FormatProvider, FileFormat {
        @Override
        public String name() {
            return "blobs";
        }

        @Override
        public ValueFormat create(PluginContext context) {
            return this;
        }

        @Override
        public boolean accepts(Object value) {
            return value instanceof byte[];
        }

        @Override
        public void write(Object value, OutputStream out, FormatContext context) throws IOException {
            new DataOutputStream(out).writeInt(((byte[]) value).length);
            out.write((byte[]) value);
        }

        @Override
        public byte[] read(InputStream in, FormatContext context) throws IOException {
            DataInputStream data = new DataInputStream(in);
            byte[] bytes = new byte[data.readInt()];
            int firstReadLength = Math.max(0, data.read(bytes));
            data.readFully(bytes, firstReadLength, hasFlaw("unpacks one read") ? 0 : bytes.length - firstReadLength);
            return bytes;
        }

        @Override
        public void unpack(InputStream in, Path directory, FormatContext context) throws IOException {
            try {
                Files.write(directory.resolve("blob"), read(in, context));
            } catch (IOException e) {
                throw hasFlaw("hides failures") ? new IOException("cannot unpack") : e;
            }
        }

        @Override
        public Object open(Path directory, FormatContext context) throws IOException {
            Path file = directory.resolve("blob");
            byte[] bytes = Files.readAllBytes(file);
            if (hasFlaw("writes on opening")) {
                Files.writeString(file.resolveSibling("opened"), "");
            } else if (hasFlaw("zeroes the value")) {
                context.onDestroy(() -> Arrays.fill(bytes, (byte) 0));
            }
            return hasFlaw("reads by name") ? file : bytes;
        }
    }
}

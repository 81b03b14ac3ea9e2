package io.piececast.testkit;

import static io.piececast.testkit.ContractResults.hasFlaw;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginContext;
import io.piececast.spi.ValueFormat;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suite on a correct format, and shows that each flaw fails the test that should detect it. */
class ValueFormatContractTest extends ValueFormatContract {
    @ParameterizedTest
    @CsvSource({
        "accepts nothing, anotherInstanceReadsTheWrittenValue, Override samples",
        "writes Latin-1, anotherInstanceReadsTheWrittenValue, differs",
        "closes the stream, anotherInstanceReadsTheWrittenValue, borrowed stream",
        "reads once, shortReadsAreHandled, differs",
        "reads once, aTruncatedStreamNeverGivesAWrongValue, truncated stream",
        "throws on null, acceptsNeverThrows, accepts()",
        "hides failures, streamExceptionsPropagate, replaced",
        "misstates the size, theSizeEstimateIsWithinAFactorOfTwo, sizeOf()",
        "keeps values, keepsNoReferenceToAValue, keeps a reference"
    })
    void eachFlawIsDetected(String flaw, String testName, String expectedMessage) {
        ContractResults.assertRejected(getClass(), flaw, testName, expectedMessage);
    }

    @Override
    protected FormatProvider provider() {
        return new FlawedFormat();
    }

    private static final class FlawedFormat implements FormatProvider, ValueFormat {
        private final Queue<Object> retainedValues = new ConcurrentLinkedQueue<>();

        @Override
        public String name() {
            return "text";
        }

        @Override
        public ValueFormat create(PluginContext context) {
            return this;
        }

        @Override
        public boolean accepts(Object value) {
            return hasFlaw("throws on null")
                    ? value.getClass() == String.class
                    : value instanceof String && !hasFlaw("accepts nothing");
        }

        @Override
        public OptionalLong sizeOf(Object value) {
            return OptionalLong.of(hasFlaw("misstates the size") ? 0 : ((String) value).length());
        }

        @Override
        public void write(Object value, OutputStream out, FormatContext context) throws IOException {
            byte[] bytes = ((String) value).getBytes(hasFlaw("writes Latin-1") ? StandardCharsets.ISO_8859_1 : UTF_8);
            try {
                new DataOutputStream(out).writeInt(bytes.length);
                out.write(bytes);
            } catch (IOException e) {
                throw hasFlaw("hides failures") ? new IOException("cannot write") : e;
            }
            if (hasFlaw("closes the stream")) {
                out.close();
            } else if (hasFlaw("keeps values")) {
                retainedValues.add(value);
            }
        }

        @Override
        public Object read(InputStream in, FormatContext context) throws IOException {
            DataInputStream data = new DataInputStream(in);
            byte[] bytes = new byte[data.readInt()];
            int firstReadLength = Math.max(0, data.read(bytes));
            if (!hasFlaw("reads once")) {
                data.readFully(bytes, firstReadLength, bytes.length - firstReadLength);
            }
            return new String(bytes, UTF_8);
        }
    }
}

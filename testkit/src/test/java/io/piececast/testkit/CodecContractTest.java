package io.piececast.testkit;

import static io.piececast.testkit.ContractResults.hasFlaw;

import io.piececast.spi.CodecProvider;
import io.piececast.spi.CompressionCodec;
import io.piececast.spi.PluginContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suite on a correct codec, and shows that each flaw fails the test that should detect it. */
class CodecContractTest extends CodecContract {
    @ParameterizedTest
    @CsvSource({
        "ignores the array offset, anotherInstanceDecompressesBlocksOfEverySize, wrong byte",
        "moves the source, anotherInstanceDecompressesBlocksOfEverySize, position and limit",
        "writes past the limit, anotherInstanceDecompressesBlocksOfEverySize, outside the buffer",
        "clears the source, anotherInstanceDecompressesBlocksOfEverySize, source's bytes",
        "counts the whole target, aLargerTargetGivesTheSameBlock, length of the decompressed",
        "truncates the output, aTargetThatIsTooSmallIsRejected, do not fit",
        "throws unchecked, corruptInputGivesBytesOrAnIoExceptionAndAffectsNoLaterCall, IOException",
        "overflows its bound, theBoundCoversTheLargestPiece, bound for 64 MiB",
        "shares a scratch array, manyThreadsShareOneInstance, several threads"
    })
    void eachFlawIsDetected(String flaw, String testName, String expectedMessage) {
        ContractResults.assertRejected(getClass(), flaw, testName, expectedMessage);
    }

    @Override
    protected CodecProvider provider() {
        return new FlawedCodec();
    }

    private static final class FlawedCodec implements CodecProvider, CompressionCodec {
        private volatile byte[] scratch;

        @Override
        public String name() {
            return "copying";
        }

        @Override
        public CompressionCodec create(PluginContext context) {
            return this;
        }

        @Override
        public int maxCompressedLength(int length) {
            return hasFlaw("overflows its bound") ? length * 101 / 100 : length;
        }

        @Override
        public int compress(ByteBuffer source, ByteBuffer target) {
            byte[] bytes = new byte[source.remaining()];
            int sourceOffset = source.position() + (hasFlaw("ignores the array offset") ? 0 : source.arrayOffset());
            System.arraycopy(source.array(), sourceOffset, bytes, 0, bytes.length);
            if (hasFlaw("shares a scratch array")) {
                scratch = bytes;
                LockSupport.parkNanos(100_000);
                bytes = scratch;
            }
            target.put(target.position(), bytes);
            if (hasFlaw("moves the source")) {
                source.position(source.limit());
            } else if (hasFlaw("clears the source")) {
                source.put(source.position(), new byte[bytes.length]);
            } else if (hasFlaw("writes past the limit")) {
                target.array()[target.arrayOffset() + target.limit()]++;
            }
            return bytes.length;
        }

        @Override
        public int decompress(ByteBuffer source, ByteBuffer target) throws IOException {
            int length = source.remaining();
            if (hasFlaw("truncates the output")) {
                length = Math.min(length, target.remaining());
            } else if (length > target.remaining() && !hasFlaw("throws unchecked")) {
                throw new IOException("too long");
            }
            target.put(target.position(), source, source.position(), length);
            return hasFlaw("counts the whole target") ? target.remaining() : length;
        }
    }
}

package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import io.piececast.spi.FormatContext;
import io.piececast.spi.FormatProvider;
import io.piececast.spi.PluginKind;
import io.piececast.spi.StreamView;
import io.piececast.spi.ValueFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * The contract of {@link ValueFormat}. Extend it and implement {@link #provider()}. For a format of your own types,
 * also override {@link #samples()}.
 */
public abstract class ValueFormatContract extends PluginContract<FormatProvider> {
    private static final int TRUNCATION_COUNT = 40;

    /** Returns the test values, newly created by each call. Those that the format does not accept are skipped. */
    protected List<@Nullable Object> samples() {
        return createCommonValues();
    }

    /** Returns whether {@code copy} is a correct copy. By default it must be equal, or an array of equal elements. */
    protected boolean isCopy(@Nullable Object original, @Nullable Object copy) {
        return Objects.deepEquals(original, copy);
    }

    @Test
    public void anotherInstanceReadsTheWrittenValue() throws Exception {
        ValueFormat origin = createFormat();
        ValueFormat receiver = createFormat();
        for (Object value : getAcceptedSamples(origin)) {
            assertCopy(value, receiver.read(new SimulatedInput(write(origin, value)), new JdkFormatContext()));
        }
    }

    @Test
    public void shortReadsAreHandled() throws Exception {
        ValueFormat format = createFormat();
        for (Object value : getAcceptedSamples(format)) {
            assertCopy(value, format.read(new SimulatedInput(write(format, value), 7, null), new JdkFormatContext()));
        }
    }

    @Test
    public void acceptsNeverThrows() {
        ValueFormat format = createFormat();
        for (Object value : createCommonValues()) {
            assertThat(catchThrowable(() -> format.accepts(value)))
                    .as("what accepts() throws")
                    .isNull();
        }
    }

    @Test
    public void aTruncatedStreamNeverGivesAWrongValue() throws Exception {
        ValueFormat format = createFormat();
        for (Object value : getAcceptedSamples(format)) {
            assertTruncationIsDetected(
                    write(format, value),
                    truncated -> assertCopy(value, format.read(truncated, new JdkFormatContext())));
        }
    }

    @Test
    public void streamExceptionsPropagate() throws Exception {
        ValueFormat format = createFormat();
        IOException failure = new IOException("thrown by the test's stream");
        OutputStream failingOutput = ContractSupport.createFailingOutput(failure);
        for (Object value : getAcceptedSamples(format)) {
            byte[] bytes = write(format, value);
            if (bytes.length > 0) {
                SimulatedInput failingInput = SimulatedInput.createFailingHalfway(bytes, failure);
                assertPropagated(
                        failure, catchThrowable(() -> format.write(value, failingOutput, new JdkFormatContext())));
                assertPropagated(failure, catchThrowable(() -> format.read(failingInput, new JdkFormatContext())));
            }
        }
    }

    @Test
    public void theSizeEstimateIsWithinAFactorOfTwo() throws IOException {
        ValueFormat format = createFormat();
        for (Object value : getAcceptedSamples(format)) {
            long written = write(format, value).length;
            format.sizeOf(value)
                    .ifPresent(size -> assertThat(size)
                            .as("sizeOf() for %d bytes", written)
                            .isBetween(Math.max(0, written / 2 - 1024), written * 2 + 1024));
        }
    }

    @Test
    public void keepsNoReferenceToAValue() throws Exception {
        ValueFormat format = createFormat();
        for (Reference<?> value : writeAndDrop(format)) {
            ContractSupport.assertCollected(value, "a value that it wrote");
        }
    }

    @Test
    public void manyThreadsShareOneInstance() {
        ValueFormat format = createFormat();
        ContractSupport.runConcurrently(thread -> {
            List<@Nullable Object> values = getAcceptedSamples(format);
            for (int round = 0; round < 5; round++) {
                Collections.shuffle(values, new Random(31L * thread + round));
                for (Object value : values) {
                    assertCopy(value, format.read(new SimulatedInput(write(format, value)), new JdkFormatContext()));
                }
            }
        });
    }

    private List<Reference<?>> writeAndDrop(ValueFormat format) throws IOException {
        List<@Nullable Object> otherSamples = samples();
        List<Reference<?>> written = new ArrayList<>();
        for (Object value : getAcceptedSamples(format)) {
            // A constant is never collected.
            if (otherSamples.stream().noneMatch(other -> other == value)) {
                format.write(value, OutputStream.nullOutputStream(), new JdkFormatContext());
                written.add(new WeakReference<>(value));
            }
        }
        return written;
    }

    final ValueFormat createFormat() {
        return rig.create(PluginKind.FORMAT, provider(), settings());
    }

    final List<@Nullable Object> getAcceptedSamples(ValueFormat format) {
        List<@Nullable Object> accepted = new ArrayList<>(samples());
        accepted.removeIf(value -> !format.accepts(value));
        assertThat(accepted)
                .withFailMessage("The format accepts no sample. Override samples()")
                .isNotEmpty();
        return accepted;
    }

    final void assertCopy(@Nullable Object original, @Nullable Object copy) {
        assertTrue(
                isCopy(original, copy),
                () -> "What was read differs from the %s that was written"
                        .formatted(original == null ? null : original.getClass().getSimpleName()));
    }

    /** Reads a stream and checks the value. */
    interface ReadAssertion {
        void check(SimulatedInput source) throws Exception;
    }

    /** Each prefix of {@code bytes} must give the correct value or an {@link IOException}. */
    static void assertTruncationIsDetected(byte[] bytes, ReadAssertion assertion) {
        int step = Math.max(1, bytes.length / TRUNCATION_COUNT);
        for (int length = bytes.length - 1; length >= 0; length -= step) {
            SimulatedInput truncated = new SimulatedInput(Arrays.copyOf(bytes, length));
            Throwable thrown = catchThrowable(() -> assertion.check(truncated));
            if (thrown != null) {
                assertThat(thrown).as("what a truncated stream throws").isInstanceOf(IOException.class);
            }
        }
    }

    static void assertPropagated(IOException failure, @Nullable Throwable thrown) {
        assertTrue(
                thrown instanceof IOException
                        && Throwables.getCausalChain(thrown).contains(failure),
                () -> "The stream's exception was replaced by %s".formatted(thrown));
    }

    static byte[] write(ValueFormat format, @Nullable Object value) throws IOException {
        ByteArrayOutputStream out = ContractSupport.createBorrowedOutput();
        format.write(value, out, new JdkFormatContext());
        return out.toByteArray();
    }

    private static List<@Nullable Object> createCommonValues() {
        Random random = new Random(1);
        return Arrays.asList(
                null,
                "",
                "Tromsø \uD83C\uDF0D".repeat(10_000),
                42,
                new byte[0],
                ContractSupport.randomBytes(1, 200_001),
                new boolean[] {true, false, true},
                new char[] {0, 'é', '\uD800', Character.MAX_VALUE},
                new short[] {Short.MIN_VALUE, 1, Short.MAX_VALUE},
                new int[0],
                random.ints(50_001).toArray(),
                random.longs(20_001).toArray(),
                new float[] {-0f, Float.NaN, Float.MIN_VALUE, Float.NEGATIVE_INFINITY},
                random.doubles(20_001).toArray(),
                new int[][] {{1}, {}, null},
                new String[] {"a", null},
                new ArrayList<>(List.of(1L, "two")),
                new HashMap<>(Map.of("Oslo", 709_000)));
    }

    static final class JdkFormatContext implements FormatContext {
        final List<Runnable> destroyActions = new CopyOnWriteArrayList<>();

        final List<StreamView> views = new CopyOnWriteArrayList<>();

        @Override
        public void setStreamView(StreamView view) {
            views.add(view);
        }

        @Override
        public void onDestroy(Runnable action) {
            destroyActions.add(action);
        }

        @Override
        public ClassLoader classLoader() {
            return Thread.currentThread().getContextClassLoader();
        }

        @Override
        public void writeObject(@Nullable Object value, OutputStream out) throws IOException {
            new JdkSerializer().write(value, out);
        }

        @Override
        public @Nullable Object readObject(InputStream in) throws IOException, ClassNotFoundException {
            return new ObjectInputStream(in).readObject();
        }
    }
}

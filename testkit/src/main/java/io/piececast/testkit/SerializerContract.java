package io.piececast.testkit;

import static io.piececast.testkit.JdkSamples.list;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.piececast.Broadcast;
import io.piececast.BroadcastManager;
import io.piececast.Lifetime;
import io.piececast.SerializationException;
import io.piececast.spi.PluginKind;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;
import io.piececast.testkit.UserSamples.Box;
import io.piececast.testkit.UserSamples.CustomSerialized;
import io.piececast.testkit.UserSamples.Node;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.Config;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * The contract of {@link Serializer}. Extend it and implement {@link #provider()}.
 *
 * <p>The copy of each value of a corpus must have the classes, fields, shared references and behaviour that JDK
 * serialization gives it. Except for a required subset, a value may instead be rejected by {@code write}, with a
 * {@link SerializationException} that names one of its classes and {@code piececast.serializer}. The order and capacity
 * of hash tables and the identity of boxed primitives are not compared.
 */
public abstract class SerializerContract extends PluginContract<SerializerProvider> {
    private static final ClassLoader LOADER = SerializerContract.class.getClassLoader();

    private @Nullable Serializer serializer;
    private @Nullable BroadcastManager manager;

    /** Returns this test's serializer, for a subclass's own tests. */
    protected final Serializer serializer() {
        if (serializer == null) {
            serializer = rig.create(PluginKind.SERIALIZER, provider(), settings());
        }
        return serializer;
    }

    /** Returns what {@link #serializer()} writes for {@code value}. */
    protected final byte[] write(@Nullable Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        serializer().write(value, bytes);
        return bytes.toByteArray();
    }

    /** Writes and reads a value that is not null, with no filter. */
    @SuppressWarnings("unchecked")
    protected final <T> T copy(T value) throws IOException, ClassNotFoundException {
        return (T) read(write(value), LOADER, null);
    }

    @AfterEach
    protected final void closeManager() {
        if (manager != null) {
            manager.close();
        }
    }

    @TestFactory
    public Stream<DynamicTest> eachCopyMatchesTheJdksOrTheValueIsRejected() {
        return Stream.concat(new JdkSamples().samples.stream(), new UserSamples().samples.stream())
                .map(sample -> DynamicTest.dynamicTest(sample.name(), () -> sample.verify(serializer())));
    }

    @Test
    public void copiesOfRandomGraphsMatchTheJdks() throws Exception {
        for (int seed = 0; seed < 100; seed++) {
            createRandomSample(seed).verify(serializer());
        }
    }

    @Test
    public void nonSerializableObjectsAreRejected() {
        Runnable lambda = () -> {};
        List<Object> rejected = List.of(
                new Object(),
                new UserSamples.Base(),
                Optional.of(1),
                lambda,
                new WeakHashMap<>(),
                list(1).subList(0, 1),
                new HashMap<>().keySet(),
                ByteBuffer.allocate(1),
                StandardCharsets.UTF_8,
                Map.entry(1, 2),
                getManager());
        for (Object nonSerializable : rejected) {
            for (Object value : wrapInContainers(nonSerializable)) {
                assertThatThrownBy(() -> write(value), "writing a %s", nonSerializable.getClass())
                        .isInstanceOf(NotSerializableException.class);
            }
        }
    }

    @Test
    public void aVeryDeepValueIsCopiedOrFailsAtWrite() throws Exception {
        Node chain = UserSamples.chain(100_000);
        byte[] bytes;
        try {
            bytes = write(chain);
        } catch (SerializationException | StackOverflowError rejected) {
            // The JDK overflows too. What matters is that the failure is the origin's, and leaves the serializer
            // usable.
            createRandomSample(0).verify(serializer());
            return;
        }
        assertThat(read(bytes, LOADER, null)).hasToString(chain.toString());
    }

    @Test
    public void aHandleRoundTrips() throws Exception {
        Broadcast<String> handle = getManager().broadcast("value");
        assertThat(copy(handle).token()).isEqualTo(handle.token());
        assertThat(copy(new Box(handle))).isEqualTo(new Box(handle));
    }

    @Test
    public void aHandlesWriteObjectRunsSoThatTheOuterValueKeepsItAlive() {
        Broadcast<String> inner = getManager().broadcast("inner", Lifetime.WHILE_REACHABLE, "a test");
        getManager().broadcast(list(new Box(inner)));
        WeakReference<?> reference = new WeakReference<>(inner);
        inner = null;
        System.gc();
        assertThat(reference.get())
                .as("the handle inside a live broadcast, whose writeObject must run")
                .isNotNull();
    }

    @Test
    public void classesComeFromTheGivenLoader() throws Exception {
        for (Object value : new JobLoader().createValues()) {
            byte[] bytes = write(value);
            for (ClassLoader loader : List.of(new JobLoader(), LOADER, new JobLoader())) {
                assertThat((List<?>) read(bytes, loader, null))
                        .hasSameSizeAs((List<?>) value)
                        .allSatisfy(element -> assertThat(element.getClass().getClassLoader())
                                .as("the loader of %s", element.getClass())
                                .isSameAs(loader));
            }
        }
    }

    @Test
    public void aMissingClassIsNamed() throws Exception {
        for (Object value : new JobLoader().createValues()) {
            byte[] bytes = write(value);
            assertThatThrownBy(() -> read(bytes, new JobLoader(classFile -> null), null), "reading a missing class")
                    .isInstanceOf(ClassNotFoundException.class)
                    .hasMessageContaining(JobValue.class.getName());
        }
    }

    @Test
    public void aChangedClassIsReadAsByTheJdkOrNamed() throws Exception {
        byte[] bytes = write(new JobValue());
        JobLoader renamed = new JobLoader(classFile -> requireNonNull(classFile).replace("amount", "weight"));
        Object copy;
        try {
            copy = read(bytes, renamed, null);
        } catch (InvalidClassException e) {
            assertThat(e).hasMessageContaining(JobValue.class.getName());
            return;
        }
        assertThat(copy)
                .as("a new field, which must not get an old one's value")
                .hasFieldOrPropertyWithValue("weight", 0);
    }

    @Test
    public void aChangedEnumIsNeverReadAsAnotherConstant() throws Exception {
        for (Object value : new JobLoader().createValues()) {
            byte[] bytes = write(value);
            JobLoader renamed =
                    new JobLoader(classFile -> requireNonNull(classFile).replace("RED", "TAN"));
            assertThatThrownBy(() -> read(bytes, renamed, null), "reading a constant that was removed")
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("Color");
        }
    }

    @Test
    public void fiftyJobLoadersAreAllCollected() throws Exception {
        List<Reference<?>> loaders = new ArrayList<>();
        for (int job = 0; job < 50; job++) {
            loaders.add(runJob());
        }
        loaders.forEach(loader -> ContractSupport.assertCollected(loader, "a class loader"));
    }

    @Test
    public void noValueIsRetained() throws Exception {
        useAndDropValues().forEach(value -> ContractSupport.assertCollected(value, "a value"));
    }

    @Test
    public void aRejectedClassIsNamedAndNeverInstantiated() throws Exception {
        ObjectInputFilter filter = Config.createFilter("!" + ConstructionDetector.class.getName());
        for (Object value : wrapInContainers(new ConstructionDetector())) {
            byte[] bytes = write(value);
            // A class that was read before must be checked again.
            read(bytes, LOADER, null);
            ConstructionDetector.INSTANTIATED.set(false);
            assertThatThrownBy(() -> read(bytes, LOADER, filter), "reading a rejected class")
                    .isInstanceOf(InvalidClassException.class)
                    .hasMessageContaining(ConstructionDetector.class.getName());
            assertFalse(ConstructionDetector.INSTANTIATED.get(), "whether the rejected class was instantiated");
        }
    }

    @Test
    public void theFilterChecksLibraryClassesAndSuperclasses() throws Exception {
        for (Object value :
                List.of(new HashMap<>(), list(), 5L, BigDecimal.TEN, TimeUnit.DAYS, Instant.EPOCH, new TreeSet<>())) {
            assertRejected(new Box(value), "!" + value.getClass().getName());
        }
        assertRejected(new Box(5), "!" + Number.class.getName());
        assertRejected(new Box(new Node[0]), "!" + Node.class.getName());
    }

    @Test
    public void theFiltersLimitsApply() throws Exception {
        assertRejected(new Box(new int[101]), "maxarray=100");
        assertRejected(new ArrayList<>(Collections.nCopies(101, 1)), "maxarray=100");
        assertRejected(UserSamples.chain(50), "maxdepth=20");
        assertRejected(IntStream.range(0, 200).mapToObj(Node::new).toArray(), "maxrefs=100");
        assertRejected(list(new byte[100_000], new Node(1)), "maxbytes=50000");
    }

    @Test
    public void maxarrayAndMaxdepthRejectWhatTheyRejectInTheJdk() throws Exception {
        Node shared = new Node(1);
        List<Object> values = list(
                5L,
                list(1),
                list("a", "b"),
                list(shared, new Box(shared)),
                new Box(list(1, new Box(2L))),
                new Box(TimeUnit.DAYS),
                new Box(new int[3]),
                new Box(new BigDecimal("123456789012345678901234567890.5")),
                UserSamples.chain(5));
        for (int size : new int[] {1, 12, 13, 24, 100}) {
            List<Integer> numbers = IntStream.range(0, size).boxed().toList();
            Map<Integer, Integer> map = new HashMap<>();
            numbers.forEach(number -> map.put(number, number));
            for (Object collection :
                    List.of(map, new LinkedHashMap<>(map), new HashSet<>(numbers), new ArrayDeque<>(numbers))) {
                Collections.addAll(values, collection, new Box(collection));
            }
        }
        for (Object value : values) {
            assertSameLimitAsJdk(value, "maxarray=", ObjectInputFilter.FilterInfo::arrayLength);
            assertSameLimitAsJdk(value, "maxdepth=", ObjectInputFilter.FilterInfo::depth);
        }
    }

    @Test
    public void anAllowListNeedsOnlyTheValuesOwnClasses() throws Exception {
        ObjectInputFilter filter = Config.createFilter("maxdepth=100;java.**;" + UserSamples.class.getName() + "$*;!*");
        Node shared = new Node(1);
        for (Object value : List.of(list(shared, new Box(1)), list(shared, new CustomSerialized(shared)))) {
            SerialForm.of(read(write(value), LOADER, filter)).assertSameAs(SerialForm.of(value), "an allowed value");
        }
    }

    @Test
    public void aTruncatedStreamFails() throws Exception {
        for (int seed = 0; seed < 2; seed++) {
            byte[] bytes = write(UserSamples.randomGraph(seed));
            for (int length : new int[] {0, 1, 5, bytes.length / 2, bytes.length - 2}) {
                assertThatIOException()
                        .as("reading %d of %d bytes", length, bytes.length)
                        .isThrownBy(() -> read(Arrays.copyOf(bytes, length), LOADER, null));
            }
        }
    }

    @Test
    public void streamExceptionsPropagate() throws Exception {
        IOException failure = new IOException("thrown by the test");
        for (int seed = 0; seed < 2; seed++) {
            Object value = UserSamples.randomGraph(seed);
            byte[] bytes = write(value);
            InputStream in = SimulatedInput.createFailingHalfway(bytes, failure);
            OutputStream out = ContractSupport.createFailingOutput(failure);
            assertThatThrownBy(() -> serializer().read(in, LOADER, null))
                    .as("a stream's failure")
                    .isSameAs(failure);
            assertThatThrownBy(() -> serializer().write(value, out))
                    .as("a stream's failure")
                    .isSameAs(failure);
            createRandomSample(seed).verify(serializer());
        }
    }

    @Test
    public void streamsAreLeftOpenAndShortReadsAreHandled() throws Exception {
        for (int seed = 0; seed < 2; seed++) {
            Object value = UserSamples.randomGraph(seed);
            ByteArrayOutputStream out = ContractSupport.createBorrowedOutput();
            serializer().write(value, out);
            SerialForm.of(serializer().read(new SimulatedInput(out.toByteArray(), 3, null), LOADER, null))
                    .assertSameAs(SerialForm.of(value), "a value read in short reads");
        }
    }

    @Test
    public void manyThreadsShareOneInstance() {
        Serializer shared = serializer();
        ContractSupport.runConcurrently(thread -> {
            for (int round = 0; round < 8; round++) {
                createRandomSample(thread * 8 + round).verify(shared);
            }
        });
    }

    @Test
    public void theSerializerIsReentrant() throws Exception {
        Node shared = new Node(1);
        ReentrantValue.SERIALIZER.set(serializer());
        try {
            List<Object> copy = copy(list(shared, new ReentrantValue(), shared));
            assertThat(copy.get(2))
                    .as("a reference across a nested call")
                    .isSameAs(copy.get(0))
                    .hasToString("node 1");
        } finally {
            ReentrantValue.SERIALIZER.remove();
        }
    }

    private BroadcastManager getManager() {
        if (manager == null) {
            SerializingFactory factory = new SerializingFactory(serializer());
            manager = BroadcastManager.builder()
                    .plugin(factory)
                    .set("piececast.factory", factory.name())
                    .open();
        }
        return manager;
    }

    private Object read(byte[] bytes, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        Object value = serializer().read(new ByteArrayInputStream(bytes), loader, filter);
        assertThat(value).as("the copy").isNotNull();
        return requireNonNull(value);
    }

    private static SerializerSample createRandomSample(int seed) {
        return SerializerSample.of(
                "the random graph with seed " + seed, () -> UserSamples.randomGraph(seed), _ -> null, false);
    }

    private static List<Object> wrapInContainers(Object value) {
        Node node = new Node(1);
        node.next = value;
        return List.of(
                value,
                node,
                list(1, value),
                new Object[] {value},
                new Box(value),
                list(new CustomSerialized(value)),
                new HashMap<>(Map.of("key", value)));
    }

    private void assertRejected(Object value, String pattern) throws IOException {
        byte[] bytes = write(value);
        assertThatThrownBy(
                        () -> read(bytes, LOADER, Config.createFilter(pattern)), "reading under %s: %s", pattern, value)
                .isInstanceOf(InvalidClassException.class);
    }

    private void assertSameLimitAsJdk(Object value, String limit, ToLongFunction<ObjectInputFilter.FilterInfo> measure)
            throws IOException, ClassNotFoundException {
        LongAccumulator maximum = new LongAccumulator(Math::max, 0);
        try (ObjectInputStream in = JdkSerializer.openCopy(value)) {
            in.setObjectInputFilter(info -> {
                maximum.accumulate(measure.applyAsLong(info));
                return ObjectInputFilter.Status.UNDECIDED;
            });
            in.readObject();
        }
        assertThatNoException()
                .as("reading %s under %s%s", value, limit, maximum)
                .isThrownBy(() -> read(write(value), LOADER, Config.createFilter(limit + maximum)));
        if (maximum.get() > 0) {
            assertRejected(value, limit + (maximum.get() - 1));
        }
    }

    private Reference<?> runJob() throws IOException, ReflectiveOperationException {
        serializer();
        JobLoader loader = new JobLoader();
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            for (Object value : loader.createValues()) {
                read(write(value), loader, null);
            }
        } finally {
            thread.setContextClassLoader(previous);
        }
        return new WeakReference<>(loader);
    }

    private List<Reference<?>> useAndDropValues() throws IOException, ClassNotFoundException {
        Node plain = new Node(1);
        Node customSerialized = new Node(2);
        Node rejected = new Node(3);
        rejected.next = new Object();
        List<Object> used = list(
                plain,
                copy(plain),
                customSerialized,
                copy(list(new CustomSerialized(customSerialized))).get(0),
                rejected);
        assertThatIOException().isThrownBy(() -> write(rejected));
        return used.stream().<Reference<?>>map(WeakReference::new).toList();
    }

    /** A record, because its constructor runs whenever one is read. */
    private record ConstructionDetector() implements Serializable {
        static final ThreadLocal<Boolean> INSTANTIATED = new ThreadLocal<>();

        ConstructionDetector {
            INSTANTIATED.set(true);
        }
    }

    /** Uses the serializer from its hooks, as reading a broadcast inside {@code readObject} would. */
    private static final class ReentrantValue implements Serializable {
        private static final long serialVersionUID = 1;
        static final ThreadLocal<Serializer> SERIALIZER = new ThreadLocal<>();

        private void writeObject(ObjectOutputStream out) throws IOException, ClassNotFoundException {
            createRandomSample(0).verify(SERIALIZER.get());
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            createRandomSample(1).verify(SERIALIZER.get());
        }
    }
}

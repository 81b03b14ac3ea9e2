package io.piececast.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import io.piececast.BroadcastDestroyedException;
import io.piececast.BroadcastException;
import io.piececast.BroadcastId;
import io.piececast.ConfigException;
import io.piececast.SerializationException;
import io.piececast.config.ConfigKey;
import io.piececast.runtime.plugin.PluginContainer;
import io.piececast.spi.BroadcastFactory;
import io.piececast.spi.FactoryProvider;
import io.piececast.spi.Locator;
import io.piececast.spi.PluginKind;
import io.piececast.spi.SafetyKeys;
import io.piececast.spi.SourceFile;
import io.piececast.spi.ValueCell;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The contract of {@link BroadcastFactory}. Extend it and implement {@link #provider()}.
 *
 * <p>Each test creates an origin and receivers in this JVM, each with its own context, as managers would. Plugins that
 * the factory requests must be on the class path, except those that {@link PluginRig} substitutes.
 * Every test also checks that closing leaves no thread.
 */
public abstract class BroadcastFactoryContract extends PluginContract<FactoryProvider> {
    private static final long TIMEOUT_SECONDS = 60;
    private static final String CREATE_CALL_SITE = "Job.java:12";
    private static final String DESTROY_CALL_SITE = "Cleanup.java:34";
    private static final ClassLoader LOADER = BroadcastFactoryContract.class.getClassLoader();

    private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();

    @AfterEach
    protected final void closeAndCheckThreads() {
        rig.close();
        assertThat(ContractSupport.findLeakedThreads(threadsBefore, Duration.ofSeconds(20)))
                .as("the threads that outlived close()")
                .isEmpty();
    }

    @Test
    public void theOriginAndEveryReceiverReadThePublishedValue() {
        TestManager origin = new TestManager();
        List<TestManager> readers = List.of(origin, new TestManager(), new TestManager());
        List<@Nullable Object> values = Arrays.asList(
                null,
                "",
                42L,
                new byte[0],
                ContractSupport.randomBytes(1, 3_000_001),
                new double[] {0.5, -0.0},
                new HashMap<>(Map.of("Oslo", List.of(59.9, 10.7))));
        List<Locator> locators = values.stream().map(origin::publish).toList();
        for (TestManager reader : readers) {
            for (int i = 0; i < values.size(); i++) {
                assertTrue(reader.factory.isValid(locators.get(i)), "isValid()");
                assertTrue(
                        Objects.deepEquals(reader.read(locators.get(i)), values.get(i)),
                        "Value %d differs from what was published".formatted(i));
            }
        }
    }

    @Test
    public void aLaterChangeToTheObjectDoesNotAffectTheSnapshot() {
        TestManager origin = new TestManager();
        List<String> value = new ArrayList<>(List.of("before"));
        Locator locator = origin.publish(value);
        value.set(0, "after");
        assertThat(origin.read(locator)).as("the snapshot").isEqualTo(List.of("before"));
        assertThat(new TestManager().read(locator)).as("the snapshot").isEqualTo(List.of("before"));
    }

    @Test
    public void keepsNoReferenceToTheObject() {
        TestManager origin = new TestManager();
        ContractSupport.assertCollected(publishAndDrop(origin), "the object that it published");
    }

    @Test
    public void broadcastsWithTheSameNumberAreDistinct() {
        Locator first = new TestManager().publish("first");
        Locator second = new TestManager().publish("second");
        TestManager receiver = new TestManager();
        assertThat(List.of(first, second))
                .as("the values of two origins")
                .map(receiver::read)
                .containsExactly("first", "second");
    }

    @Test
    public void allThreadsAndHandlesShareOneInstance() {
        Locator locator = new TestManager().publish(ContractSupport.randomBytes(1, 500_000));
        TestManager receiver = new TestManager();
        Set<Object> instances = ConcurrentHashMap.newKeySet();
        ContractSupport.runConcurrently(thread -> instances.add(receiver.read(locator)));
        assertThat(instances.size()).as("the count of instances").isOne();
    }

    @Test
    public void aLoadedValueGivesACompletedFuture() {
        ValueCell cell = new TestManager().factory.open(new TestManager().publish("value"));
        awaitLoad(cell.load(LOADER));
        assertThat(cell.load(LOADER)).isCompletedWithValue("value");
    }

    @Test
    public void classesComeFromTheCallersLoader() throws IOException {
        Locator locator = new TestManager().publish(new SampleValue("sent"));
        TestManager receiver = new TestManager();
        assertThat(receiver.read(locator)).isEqualTo(new SampleValue("sent"));
        URL[] classPath = {
            SampleValue.class.getProtectionDomain().getCodeSource().getLocation()
        };
        try (URLClassLoader jobLoader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            Object value =
                    requireNonNull(awaitLoad(receiver.factory.open(locator).load(jobLoader)));
            assertThat(value.getClass().getClassLoader())
                    .as("the loader of the value's class")
                    .isSameAs(jobLoader);
        }
    }

    @Test
    public void aMissingClassIsNamedAndAffectsNoOtherCaller() {
        Locator locator = new TestManager().publish(new SampleValue("sent"));
        ValueCell cell = new TestManager().factory.open(locator);
        assertThat(catchThrowable(() -> awaitLoad(cell.load(ClassLoader.getPlatformClassLoader()))))
                .as("the failure under a loader that lacks the class")
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining(SampleValue.class.getName());
        assertThat(awaitLoad(cell.load(LOADER))).isEqualTo(new SampleValue("sent"));
    }

    @Test
    public void aNonSerializableValueIsRejectedAndLeavesNoBroadcast() {
        TestManager origin = new TestManager();
        assertThat(catchThrowable(() -> origin.publish(List.of(new byte[300_000], new Object()))))
                .as("what publishing an Object throws")
                .isInstanceOf(SerializationException.class);
        assertThat(origin.factory.broadcasts()).isEmpty();
        assertThat(new TestManager().read(origin.publish("next"))).isEqualTo("next");
    }

    @Test
    public void aFileIsReadAsThePathOfACopy(@TempDir Path directory) throws IOException {
        Path source = Files.writeString(directory.resolve("rules.txt"), "content");
        Locator locator = new TestManager().publish(new SourceFile(source));
        assertThat((Path) new TestManager().read(locator)).isNotEqualTo(source).hasContent("content");
    }

    @Test
    public void theAllowListIsEnforcedOrPreventsCreation() {
        createManagerUnlessRejected(SafetyKeys.ALLOWED_CLASSES, "java.lang.*").ifPresent(receiver -> {
            TestManager origin = new TestManager();
            assertThat(receiver.read(origin.publish(42L))).isEqualTo(42L);
            Locator locator = origin.publish(new SampleValue("sent"));
            assertThat(catchThrowable(() -> receiver.read(locator)))
                    .as("what reading a class outside the allow list throws")
                    .isInstanceOf(SerializationException.class)
                    .hasMessageContaining(SampleValue.class.getName());
        });
    }

    @Test
    public void theSizeLimitIsEnforcedOrPreventsCreation() {
        createManagerUnlessRejected(SafetyKeys.VALUE_MAX_SIZE, "10k").ifPresent(limited -> {
            assertThat(limited.read(limited.publish(new byte[5_000]))).isEqualTo(new byte[5_000]);
            Locator oversized = new TestManager().publish(new byte[20_000]);
            assertThat(Arrays.asList(
                            catchThrowable(() -> limited.publish(new byte[20_000])),
                            catchThrowable(() -> limited.read(oversized))))
                    .as("what publishing and reading an oversized value throw")
                    .allSatisfy(failure -> assertThat(failure)
                            .isInstanceOf(BroadcastException.class)
                            .hasMessageContaining(SafetyKeys.VALUE_MAX_SIZE.name()));
        });
    }

    @Test
    public void afterUnpersistAReceiverFetchesAgain() {
        TestManager origin = new TestManager();
        Locator locator = origin.publish(new int[] {1, 2, 3});
        TestManager receiver = new TestManager();
        ValueCell cell = receiver.factory.open(locator);
        for (TestManager caller : List.of(origin, receiver)) {
            Object before = awaitLoad(cell.load(LOADER));
            caller.factory.unpersist(locator, true);
            assertTrue(receiver.factory.isValid(locator), "isValid() after unpersist");
            assertThat(awaitLoad(cell.load(LOADER)))
                    .as("the copy after unpersist")
                    .isNotSameAs(before)
                    .isEqualTo(new int[] {1, 2, 3});
            assertThat(before).isEqualTo(new int[] {1, 2, 3});
        }
    }

    @ParameterizedTest(name = "at the origin: {0}")
    @ValueSource(booleans = {true, false})
    public void destroyInvalidatesEveryCopyAndRecordsItsCallSite(boolean atOrigin) {
        TestManager origin = new TestManager();
        TestManager receiver = new TestManager();
        Locator locator = origin.publish("destroyed");
        Locator other = origin.publish("retained");
        List<ValueCell> cells = new ArrayList<>(List.of(origin.factory.open(locator), receiver.factory.open(locator)));
        cells.forEach(cell -> awaitLoad(cell.load(LOADER)));
        cells.add(new TestManager().factory.open(locator));

        (atOrigin ? origin : receiver).factory.destroy(locator, true, DESTROY_CALL_SITE);

        for (TestManager manager : List.of(origin, receiver)) {
            assertFalse(manager.factory.isValid(locator), "isValid() after destroy");
            assertDestroyed(() -> manager.factory.unpersist(locator, true));
            assertDestroyed(() -> manager.factory.destroy(locator, true, "Again.java:56"));
            assertThat(manager.read(other)).isEqualTo("retained");
        }
        cells.forEach(cell -> assertDestroyed(() -> awaitLoad(cell.load(LOADER))));
    }

    @Test
    public void closingTheOriginEndsItsBroadcasts() {
        TestManager origin = new TestManager();
        Locator locator = origin.publish("value");
        origin.container.close();
        origin.factory.close();
        TestManager receiver = new TestManager();
        assertThat(catchThrowable(() -> receiver.read(locator)))
                .as("what a read throws once the origin has closed")
                .isInstanceOf(BroadcastException.class);
    }

    @Test
    public void closingAReceiverAffectsNoOtherReceiver() {
        Locator locator = new TestManager().publish("value");
        TestManager receiver = new TestManager();
        assertThat(receiver.read(locator)).isEqualTo("value");
        receiver.container.close();
        assertThat(new TestManager().factory.open(locator).load(LOADER))
                .succeedsWithin(Duration.ofSeconds(TIMEOUT_SECONDS))
                .isEqualTo("value");
    }

    private Optional<TestManager> createManagerUnlessRejected(ConfigKey<?> safetyKey, String value) {
        Properties settings = new Properties();
        settings.putAll(settings());
        settings.setProperty(safetyKey.name(), value);
        if (provider().keys().contains(safetyKey)) {
            return Optional.of(new TestManager(settings));
        }
        assertThat(catchThrowable(() -> new TestManager(settings)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(safetyKey.name());
        return Optional.empty();
    }

    private static Reference<?> publishAndDrop(TestManager origin) {
        Object value = new ArrayList<>(List.of("value"));
        origin.publish(value);
        return new WeakReference<>(value);
    }

    private static void assertDestroyed(Runnable use) {
        assertThat(catchThrowable(use::run))
                .as("what use after destroy throws")
                .isInstanceOf(BroadcastDestroyedException.class)
                .hasMessageContaining(DESTROY_CALL_SITE);
    }

    private static @Nullable Object awaitLoad(CompletableFuture<@Nullable Object> load) {
        try {
            return Uninterruptibles.getUninterruptibly(load, TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            if (e.getCause() instanceof BroadcastException failure) {
                throw failure;
            }
            throw new AssertionError("A load must give the value or a BroadcastException", e);
        }
    }

    /** One manager's plugins and factory. */
    private final class TestManager {
        private final PluginContainer container;
        private final BroadcastFactory factory;
        private long nextNumber;

        TestManager() {
            this(settings());
        }

        TestManager(Properties settings) {
            container = rig.openContainer(PluginKind.FACTORY, provider(), settings);
            factory = container.getContext().plugin(PluginKind.FACTORY);
        }

        Locator publish(@Nullable Object value) {
            BroadcastId id = new BroadcastId(container.getManagerId(), nextNumber++);
            return new Locator(id, factory.publish(id, value, CREATE_CALL_SITE));
        }

        @Nullable
        Object read(Locator locator) {
            ValueCell cell = factory.open(locator);
            try {
                return awaitLoad(cell.load(LOADER));
            } finally {
                Reference.reachabilityFence(cell);
            }
        }
    }
}
